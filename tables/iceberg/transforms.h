// What a file's partition value says of the column that it was made from.
#pragma once

#include "tables/lake/file_bounds.h"

namespace sidekey {

// For any transform but `identity`. One that sidekey does not know says nothing, as the format
// allows. `value` is of the column's type for `truncate`, and else a whole number.
void add_transform_bounds(std::string_view transform, size_t column, Type type, Cell value,
                          FileBounds& bounds);

uint32_t iceberg_bucket(Type type, Cell cell, uint32_t buckets);

// REQUIRES: a whole number, a decimal, a date or a time.
Wide units_of_cell(Type type, Cell cell);

}  // namespace sidekey
