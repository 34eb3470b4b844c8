// A table of Parquet or ORC files that another program writes. Its version is a listing of them.
#pragma once

#include "tables/files/file_table.h"
#include "tables/table_snapshot.h"

namespace sidekey {

std::unique_ptr<TableSnapshot> snapshot_of_files(const Table& table,
                                                 std::shared_ptr<FileTable> own);

}  // namespace sidekey
