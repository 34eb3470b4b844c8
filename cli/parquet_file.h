#pragma once

#include <memory>
#include <span>

#include "shared/model/catalog.h"
#include "shared/model/value.h"
#include "shared/store/store.h"

namespace sidekey {

// Writes rows as Parquet, each column in the Parquet type of its own.
class ParquetFile {
 public:
  ParquetFile(std::unique_ptr<WritableFile> file, std::vector<ColumnDef> columns);
  ~ParquetFile();

  void add(std::span<const Cell> row);
  void finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
