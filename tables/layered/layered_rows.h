#pragma once

#include "shared/store/file_cache.h"
#include "tables/layered/table_view.h"
#include "tables/row_source.h"

namespace sidekey {

std::unique_ptr<RowSource> layered_rows(FileCache& files, const TableView& view,
                                        RowRequest request);

}  // namespace sidekey
