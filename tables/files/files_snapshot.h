// A table of Parquet or ORC files in a plain folder. Its version is a listing of the folder.
#pragma once

#include "tables/table_snapshot.h"

namespace sidekey {

std::unique_ptr<TableSnapshot> open_files_snapshot(const Table& table, int64_t time_ms,
                                                   uint64_t version);

// Whether the table is on files that are read just as `attachment` says.
bool has_same_columns(const Table& table, const Attachment& attachment);

}  // namespace sidekey
