// The bounded record of how a table is queried.
#pragma once

#include "shared/model/insight.h"

namespace sidekey {

constexpr size_t shapes_kept = 64;

// When there are too many shapes, those go that have cost least of late.
void add_usage(TableUsage& total, const TableUsage& more);

// So that an index which is made again under the same name starts from nothing.
void forget_dropped_indexes(TableUsage& usage, const Table& table);

// What they cost before the index was there says nothing of what they cost now. Those that stay
// slow add up again.
void forget_shapes_helped_by(TableUsage& usage, const IndexDef& index);

}  // namespace sidekey
