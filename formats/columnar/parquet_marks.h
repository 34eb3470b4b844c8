// The notes that Arrow, pandas, Polars, Spark and Hive leave in a Parquet footer, where Parquet's
// own types do not say what they meant.
#pragma once

#include "formats/columnar/parquet_schema.h"

namespace sidekey {

// Refuses a file whose notes cannot be read, since its numbers might then mean anything.
void apply_parquet_marks(const parquet::FileMetaData& footer, ParquetNode& root);

}  // namespace sidekey
