// The bounded record of how a table is queried.
#pragma once

#include "shared/model/insight.h"

namespace sidekey {

constexpr size_t shapes_kept = 64;

// When there are too many shapes, those go that have cost least of late.
void add_usage(TableUsage& total, const TableUsage& more);

// So that an index which is made again under the same name starts from nothing.
void forget_dropped_indexes(TableUsage& usage, const Table& table);

}  // namespace sidekey
