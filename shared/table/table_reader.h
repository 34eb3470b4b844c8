#pragma once

#include <functional>
#include <memory>
#include <span>

#include "shared/model/catalog.h"
#include "shared/store/store.h"
#include "shared/table/column.h"

namespace sidekey {

class TableFile;

// Positions in a Batch, ascending.
using Rows = std::span<const uint32_t>;
// Takes some rows of a batch, and returns whether to go on. The batch is reused afterwards.
using BatchVisitor = std::function<bool(const Batch&, Rows)>;

// Reads one version of a table, in key order and a stripe at a time.
class TableReader {
 public:
  // `layers` must outlive it.
  TableReader(Store& store, const std::vector<Layer>& layers, Selection selection);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  void scan(const KeyRange& range, const BatchVisitor& visit);
  // REQUIRES: `keys` ascend. A key that the table lacks is an error, since an index gave it.
  void fetch(std::span<const std::string_view> keys, const BatchVisitor& visit);

  // About `count` ranges that share the rows evenly, and together hold every key.
  std::vector<KeyRange> split(size_t count);
  uint64_t count_stripes();

  [[nodiscard]] uint64_t stripes_read() const { return stripes_read_; }

 private:
  TableFile& open(size_t file);
  void read_stripe(TableFile& file, uint32_t stripe);
  [[nodiscard]] uint32_t first_row_from(std::string_view key) const;

  Store& store_;
  const std::vector<DataFile>& files_;
  Selection selection_;
  std::unique_ptr<TableFile> open_file_;
  size_t open_position_ = 0;
  Batch batch_;
  std::vector<uint32_t> rows_;
  uint64_t stripes_read_ = 0;
};

}  // namespace sidekey
