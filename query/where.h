#pragma once

#include <span>
#include <string_view>

#include "shared/model/predicate.h"

namespace sidekey {

// Parses a SQL condition on the table's columns; blank text matches every row. An error points at
// the place. Each `?` stands for the next of `parameters`, which is a value and is never parsed.
Predicate parse_where(const Table& table, std::string_view text,
                      std::span<const Literal> parameters = {});

}  // namespace sidekey
