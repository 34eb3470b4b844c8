// A table that is loaded or written: a stack of immutable layers in sidekey's own store.
#pragma once

#include "tables/table_snapshot.h"

namespace sidekey {

std::unique_ptr<TableSnapshot> open_layered_snapshot(const Table& table, int64_t time_ms,
                                                     uint64_t version);

}  // namespace sidekey
