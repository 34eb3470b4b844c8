#pragma once

#include <algorithm>

#include "jobs/job_kind.h"
#include "shared/model/schema.h"
#include "tables/layered/layer_writer.h"

namespace sidekey {

// Writes a load's rows as table files.
class TableRowWriter {
 public:
  TableRowWriter(const Schema& schema, TaskContext& context)
      : columns_(with_presence_column(schema.columns)),
        as_in_hbase_(std::ranges::contains(schema.key, row_key_column)),
        layer_(context.store(), columns_, [&context] { return context.new_file_name("sst"); }) {}

  // REQUIRES: keys ascend.
  void add(std::string_view key, std::vector<RowCell>& cells) {
    if (cells.empty()) {
      // There, a key alone makes no row: `count` would find what `scan` cannot show.
      if (as_in_hbase_) return;
      cells.push_back({.column = static_cast<uint32_t>(columns_.size() - 1),
                       .cell = Cell::of(std::string_view())});
    }
    layer_.add(key, cells);
  }
  std::vector<DataFile> finish() { return layer_.finish(); }

 private:
  std::vector<ColumnDef> columns_;
  bool as_in_hbase_;
  LayerWriter layer_;
};

}  // namespace sidekey
