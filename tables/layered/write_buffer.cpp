#include "tables/layered/write_buffer.h"

#include <algorithm>

#include "shared/model/schema.h"

namespace sidekey {
namespace {

// Takes the one file that a LayerWriter makes of a buffer.
class Capture final : public FileSink {
 public:
  std::unique_ptr<WritableFile> create(const std::string& /*name*/,
                                       Durability /*durability*/) override {
    invariant(!std::exchange(used_, true), "a write buffer fits one file");
    return std::make_unique<File>(bytes);
  }

  std::string bytes;

 private:
  class File final : public WritableFile {
   public:
    explicit File(std::string& target) : target_(target) {}
    void append(std::string_view more) override { target_ += more; }
    void finish() override {}

   private:
    std::string& target_;
  };

  bool used_ = false;
};

}  // namespace

uint32_t WriteBuffer::column_position(const ColumnDef& column) {
  const auto [entry, fresh] = positions_.try_emplace(column.name, columns_.size());
  if (fresh) columns_.push_back(column);
  return entry->second;
}

void WriteBuffer::change_row(std::string_view key, RowMarks deleted, std::span<const RowCell> cells,
                             std::span<const Family> families) {
  Row& row = rows_[std::string(key)];
  row.deleted |= deleted;
  std::vector<uint32_t> replaced;
  if (!row.cells.empty())
    for (const RowCell& each : cells) replaced.push_back(each.column);
  std::ranges::sort(replaced);
  std::erase_if(row.cells, [&](const OwnedCell& old) {
    return (deleted & family_deleted_mark(families, family_of(columns_[old.column].name))) != 0 ||
           std::ranges::binary_search(replaced, old.column);
  });
  row.cells.reserve(row.cells.size() + cells.size());
  for (const auto& [column, cell, time_ms] : cells)
    row.cells.push_back({.column = column,
                         .present = cell.present,
                         .word = cell.word,
                         .bytes = std::string(cell.bytes),
                         .time_ms = time_ms});
}

Layer WriteBuffer::encode(const std::string& file_name) const {
  Capture capture;
  LayerWriter writer(
      capture, columns_, [&] { return file_name; }, std::numeric_limits<size_t>::max());
  std::vector<RowCell> cells;
  for (const auto& [key, row] : rows_) {
    cells.clear();
    for (const OwnedCell& each : row.cells)
      cells.push_back({.column = each.column,
                       .cell = {.present = each.present, .word = each.word, .bytes = each.bytes},
                       .time_ms = each.time_ms});
    writer.add(key, cells, row.deleted);
  }
  Layer layer{.rows = rows_.size(), .files = writer.finish()};
  layer.files.at(0).content = std::move(capture.bytes);
  return layer;
}

}  // namespace sidekey
