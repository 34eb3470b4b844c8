// A table of the Parquet and ORC files in a plain folder. Its Attachment's detail is the glob that
// they match, if it has one.
#pragma once

#include "tables/table_snapshot.h"

namespace sidekey {

std::unique_ptr<TableSnapshot> open_folder_snapshot(const Table& table, int64_t time_ms,
                                                    uint64_t version);

}  // namespace sidekey
