#pragma once

#include "tables/delta/delta_schema.h"
#include "tables/lake/file_bounds.h"

namespace sidekey {

// Adds what an `add` action's statistics say of the table's outermost columns.
//
// Writers round numbers, cut texts and times short, and leave statistics in the types that they had
// before a column was widened. So a bound is taken with room to spare.
void add_delta_statistics(const JsonView& statistics, const DeltaSchema& schema,
                          FileBounds& bounds);

}  // namespace sidekey
