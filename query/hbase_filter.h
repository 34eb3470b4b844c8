#pragma once

#include <string_view>

#include "shared/expression/predicate.h"

namespace sidekey {

// Parses HBase's filter language, in whose quoted texts \xHH is a byte. An error points at the
// place.
Predicate parse_hbase_filter(const Table& table, std::string_view text);

}  // namespace sidekey
