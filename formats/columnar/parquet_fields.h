#pragma once

#include <parquet/file_reader.h>

#include "formats/columnar/columnar_file.h"
#include "formats/columnar/parquet_pages.h"
#include "formats/columnar/parquet_schema.h"

namespace sidekey {

// Null for a leaf that is to be read from its start.
using PagesOfLeaf = std::function<std::unique_ptr<ChunkPages>(int leaf)>;

// The nodes and the label must outlive the reader.
std::unique_ptr<FieldReader> read_parquet_fields(parquet::RowGroupReader& group,
                                                 std::span<const ParquetNode* const> fields,
                                                 const FileLabel& label, const PagesOfLeaf& pages);

}  // namespace sidekey
