// Arrow's types and arrays as sidekey's.
#pragma once

#include <arrow/type_fwd.h>

#include "shared/table/column.h"

namespace sidekey {

// The type that holds every value of `type` exactly. Nested values and other strangers are STRING.
Type type_for(const arrow::DataType& type);

// Fills `column` with the array's cells, in type_for(its type).
void convert_array(const arrow::Array& array, Column& column);

}  // namespace sidekey
