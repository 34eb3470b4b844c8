#include "jobs/load/piece_reader.h"

#include <algorithm>

#include "formats/input/columnar_source.h"
#include "formats/text/text_source.h"
#include "jobs/load/column_names.h"
#include "jobs/load/table_parts.h"
#include "shared/base/text.h"
#include "shared/expression/value_set.h"
#include "shared/model/key_codec.h"
#include "tables/files/partitions.h"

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
      size_t column = file.own_columns + position_like(partition.name, added);
      if (column == file.names.size()) column = position_like(partition.name, file.names);
      // A folder's name is always in the plain spelling.
      CellReader reader{.name = partition.name,
                        .type = readers_.at(column).type,
                        .must_be_lossless = column >= file.own_columns &&
                                            readers_[column].must_be_lossless &&
                                            !(partition.value.value_or("").starts_with('0') &&
                                              is_in_some_file(file.columns[column]))};
      partitions_.push_back({.given = std::move(partition),
                             .column = static_cast<uint32_t>(column),
                             .reader = std::move(reader)});
    }
  }

  // If so, a folder such as month=07 only spells what those files hold as a number.
  [[nodiscard]] bool is_in_some_file(uint32_t column) const {
    return std::ranges::any_of(plan_.files, [&](const FilePlan& each) {
      return std::ranges::contains(std::span(each.columns).first(each.own_columns), column);
    });
  }

  std::span<CellReader> own_readers() { return std::span(readers_).first(file_.own_columns); }

  // Throws BadRow.
  TableRow make(FileRow& row) {
    for (Partition& partition : partitions_) add_partition_cell(partition, row.cells);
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
  struct Partition {
    PartitionValue given;
    uint32_t column = 0;
    CellReader reader;
  };

  static void add_partition_cell(Partition& partition, std::vector<RowCell>& cells) {
    const std::optional<std::string>& value = partition.given.value;
    const auto own = std::ranges::find(cells, partition.column, &RowCell::column);
    if (own == cells.end() || !own->cell.present) {
      if (own != cells.end()) cells.erase(own);
      if (value) partition.reader.read(partition.column, *value, FieldKind::bare, cells);
      return;
    }
    const Type type = partition.reader.type;
    const auto equal = value ? equal_values(type, *value) : std::nullopt;
    if (equal && ValueSet{.intervals = {*equal}}.contains(form_of(type), own->cell)) return;
    const std::string text = format_cell(type, own->cell);
    throw BadRow(describe_clash(partition.given, text), partition.given.name, text);
  }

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
  std::vector<Partition> partitions_;
  std::vector<Cell> key_cells_;
  std::string key_;
};

}  // namespace

std::optional<TaskResult> read_piece(const LoadSpec& spec, const LoadPlan& plan,
                                     const LoadPiece& piece, TaskContext& context,
                                     const std::function<bool(const TableRow&)>& visit) {
  const FilePlan& file_plan = plan.files.at(piece.file);
  const FileTask file = file_task(spec, file_plan.file, context);
  RowMaker maker(spec.request, plan, file_plan);
  BadRows bad_rows(file);
  bool goes_on = true;
  const auto take = [&](FileRow& row) { return goes_on = visit(maker.make(row)); };
  const auto read = file.format == FileFormat::columnar ? read_columnar : read_text;
  TaskResult result{
      .rows = file.format == FileFormat::table_part
                  ? read_table_part(file_plan.file, context, maker.own_readers(), bad_rows, take)
                  : read(file, piece.piece, maker.own_readers(), bad_rows, take)};
  if (!goes_on) return std::nullopt;
  if (result.rows != piece.piece.rows)
    refuse("{} is damaged or has changed: {} rows were read where {} were counted",
           quote(file.input.name), result.rows, piece.piece.rows);
  bad_rows.finish(result.files);
  return result;
}

}  // namespace sidekey
