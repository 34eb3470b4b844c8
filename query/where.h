#pragma once

#include <string_view>

#include "shared/model/predicate.h"

namespace sidekey {

// Parses a SQL condition on the table's columns; blank text matches every row. An error points at
// the place.
Predicate parse_where(const Table& table, std::string_view text);

}  // namespace sidekey
