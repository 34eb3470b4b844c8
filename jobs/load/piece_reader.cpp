#include "jobs/load/piece_reader.h"

#include <algorithm>

#include "jobs/load/columnar_source.h"
#include "jobs/load/text_source.h"
#include "shared/attached/partitions.h"
#include "shared/base/text.h"
#include "shared/model/key_codec.h"

namespace sidekey {
namespace {

// Makes a file's rows into the table's.
class RowMaker {
 public:
  RowMaker(const LoadRequest& request, const LoadPlan& plan, const FilePlan& file)
      : plan_(plan), file_(file), key_cells_(file.key_columns.size()) {
    for (size_t i = 0; i < file.columns.size(); ++i) {
      CellReader& reader = readers_.emplace_back(file.names.at(i));
      key_slots_.push_back(std::ranges::find(file.key_columns, i) - file.key_columns.begin());
      if (file.columns[i] == ignored_column) continue;
      const ColumnPlan& column = plan.columns.at(file.columns[i]);
      reader.type = plan.schema.columns[file.columns[i]].type;
      reader.spelling = column.spelling;
      reader.binary = request.binary && i < file.own_columns;
      reader.must_be_lossless = is_numeric(reader.type) && !reader.binary && !column.typed_by_user;
    }
    const auto added = std::span(file.names).subspan(file.own_columns);
    for (PartitionValue& partition : partitions_of(file.file.folder)) {
      const size_t position = std::ranges::find(added, partition.name) - added.begin();
      if (position < added.size() && partition.value)
        partitions_.emplace_back(file.own_columns + position,
                                 std::move(partition.value).value_or(""));
    }
  }

  std::span<CellReader> own_readers() { return std::span(readers_).first(file_.own_columns); }

  // Throws BadRow.
  TableRow make(FileRow& row) {
    for (const auto& [column, value] : partitions_)
      readers_[column].read(column, value, FieldKind::bare, row.cells);
    std::ranges::fill(key_cells_, Cell());
    size_t bytes = 0;
    bool has_ignored = false;
    for (RowCell& each : row.cells) {
      if (const size_t slot = key_slots_[each.column]; slot < key_cells_.size())
        key_cells_[slot] = each.cell;
      each.column = file_.columns[each.column];
      has_ignored |= each.column == ignored_column;
      bytes += each.cell.bytes.size();
    }
    if (bytes > row_bytes_max) throw BadRow("it is larger than " + format_bytes(row_bytes_max));
    if (has_ignored)
      std::erase_if(row.cells, [](const RowCell& each) { return each.column == ignored_column; });
    make_key(row.number);
    return {.key = key_, .cells = row.cells, .line = file_.lines_before + row.line};
  }

 private:
  void make_key(uint64_t number) {
    key_.clear();
    const std::vector<ColumnDef>& key = plan_.schema.key;
    if (key.empty())
      append_key_cell(
          key_, {.kind = TypeKind::int64},
          Cell::of(plan_.last_row_number + static_cast<int64_t>(file_.rows_before + number + 1)));
    for (size_t i = 0; i < key.size(); ++i) {
      const CellReader& column = readers_[file_.key_columns[i]];
      const Cell cell = key_cells_[i];
      if (!cell.present)
        throw BadRow("it has no value in the key column " + quote(column.name), column.name);
      if (cell.bytes.size() <= row_key_bytes_max) {
        if (column.type == key[i].type)
          append_row_key_cell(key_, key[i].type, cell, i + 1 == key.size());
        else
          key_ = format_cell(column.type, cell);  // For a table whose keys are plain text.
      }
      if (std::max(cell.bytes.size(), key_.size()) > row_key_bytes_max)
        throw bad_cell(
            column.name, format_cell(column.type, cell),
            fmt::format("which makes a row key longer than {} bytes", row_key_bytes_max));
    }
  }

  const LoadPlan& plan_;
  const FilePlan& file_;
  // These two are by the file's columns. A slot past the key's is for a column outside it.
  std::vector<CellReader> readers_;
  std::vector<size_t> key_slots_;
  std::vector<std::pair<uint32_t, std::string>> partitions_;
  std::vector<Cell> key_cells_;
  std::string key_;
};

}  // namespace

std::optional<TaskResult> read_piece(const LoadSpec& spec, const LoadPlan& plan,
                                     const LoadPiece& piece, TaskContext& context,
                                     const std::function<bool(const TableRow&)>& visit) {
  const FilePlan& file_plan = plan.files.at(piece.file);
  const FileTask file(spec, file_plan.file, context);
  RowMaker maker(spec.request, plan, file_plan);
  BadRows bad_rows(file);
  bool goes_on = true;
  const auto read = file.format == FileFormat::columnar ? read_columnar : read_text;
  TaskResult result{.rows = read(file, piece.piece, maker.own_readers(), bad_rows,
                                 [&](FileRow& row) { return goes_on = visit(maker.make(row)); })};
  if (!goes_on) return std::nullopt;
  if (result.rows != piece.piece.rows)
    refuse("{} is damaged or has changed: {} rows were read where {} were counted",
           quote(file.input.name), result.rows, piece.piece.rows);
  bad_rows.finish(result.files);
  return result;
}

}  // namespace sidekey
