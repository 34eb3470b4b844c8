#pragma once

#include <span>

#include "shared/model/catalog.h"
#include "shared/model/value.h"

namespace sidekey {

// A row of an answer as a JSON object. It does not pass through Boost.JSON's values, whose numbers
// could not hold every digit of a DECIMAL.
std::string json_row(std::span<const ColumnDef> columns, std::span<const Cell> row);

}  // namespace sidekey
