#pragma once

#include "shared/store/file_cache.h"
#include "tables/files/file_table.h"
#include "tables/row_source.h"

namespace sidekey {

// The query's version of the table is the listing that its first page takes. A file that has
// changed since fails the page that reads it, with the file as the error's subject.
// `table` must outlive the result.
std::unique_ptr<RowSource> file_rows(FileCache& files, FileTable& table, RowRequest request);

}  // namespace sidekey
