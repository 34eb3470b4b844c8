#pragma once

#include <memory>
#include <span>

#include "formats/columnar/parquet_writer.h"
#include "shared/store/store.h"

namespace sidekey {

// Writes a query's rows as Parquet for other programs, so it refuses text that is not UTF-8.
class ParquetFile {
 public:
  ParquetFile(std::unique_ptr<WritableFile> file, const std::vector<ColumnDef>& columns);

  void add(std::span<const Cell> row);
  void finish();

 private:
  void flush();

  std::unique_ptr<WritableFile> file_;
  std::vector<ColumnDef> definitions_;
  ParquetWriter writer_;
  std::vector<Column> columns_;
  size_t bytes_ = 0;
};

}  // namespace sidekey
