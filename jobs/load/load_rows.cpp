#include "jobs/load/load_rows.h"

#include <algorithm>

#include "jobs/sort/merger.h"
#include "jobs/sort/sorter.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"
#include "shared/model/key_codec.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"
#include "shared/table/layer_writer.h"

namespace sidekey {
namespace {

class RowEncoder {
 public:
  // `types` are those of the file's columns.
  RowEncoder(const LoadPlan& plan, const InputFile& file, const FilePlan& file_plan,
             std::span<const Type> types)
      : plan_(plan), file_(file), file_plan_(file_plan), types_(types) {}

  void add(std::span<const Column> columns, size_t row, uint64_t row_in_file, Sorter& sorter) {
    const auto number = static_cast<int64_t>(file_plan_.rows_before + row_in_file + 1);
    make_row_key(columns, row, row_in_file, number);
    key_.clear();
    append_key_cell(key_, {.kind = TypeKind::string}, Cell::of(row_key_));
    const size_t head_size = key_.size();
    append_key_cell(key_, {.kind = TypeKind::int64}, Cell::of(number));

    value_.clear();
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].present[row] == missing_state || file_plan_.columns[i] == ignored_column)
        continue;
      const Cell cell = columns[i].cell(row);
      append_with(value_, varint_bytes_max + cell_bytes_max(cell), [&](char* at) {
        return put_cell(put_varint(at, file_plan_.columns[i]), columns[i].form, cell);
      });
    }
    if (value_.size() > row_bytes_max)
      refuse("{} is larger than {}", describe_row(file_, row_in_file), format_bytes(row_bytes_max));
    sorter.add(key_, head_size, value_);
  }

 private:
  void make_row_key(std::span<const Column> columns, size_t row, uint64_t row_in_file,
                    int64_t number) {
    row_key_.clear();
    const std::vector<ColumnDef>& key = plan_.schema.key;
    if (key.empty())
      append_key_cell(row_key_, {.kind = TypeKind::int64},
                      Cell::of(plan_.last_row_number + number));
    for (size_t i = 0; i < key.size(); ++i) {
      const uint32_t position = file_plan_.key_columns[i];
      const Cell cell = columns[position].cell(row);
      if (!cell.present)
        refuse("{} has no value in the key column {}", describe_row(file_, row_in_file),
               quote(qualifier_of(key[i].name)));
      if (types_[position] == key[i].type)
        append_row_key_cell(row_key_, key[i].type, cell, i + 1 == key.size());
      else
        row_key_ = format_cell(types_[position], cell);  // For a table whose keys are plain text.
    }
    if (row_key_.size() > row_key_bytes_max)
      refuse("{} has a row key longer than {} bytes", describe_row(file_, row_in_file),
             row_key_bytes_max);
  }

  const LoadPlan& plan_;
  const InputFile& file_;
  const FilePlan& file_plan_;
  std::span<const Type> types_;
  std::string row_key_;
  std::string key_;
  std::string value_;
};

std::string describe_numbered_row(const LoadRequest& request, const LoadPlan& plan,
                                  int64_t number) {
  const uint64_t row = number - 1;
  const size_t file = std::ranges::upper_bound(plan.files, row, {}, &FilePlan::rows_before) -
                      plan.files.begin() - 1;
  return describe_row(request.files[file], row - plan.files[file].rows_before);
}

}  // namespace

TaskResult sort_piece(const LoadRequest& request, const LoadPlan& plan, const LoadPiece& piece,
                      TaskContext& context) {
  const InputFile& file = request.files.at(piece.file);
  const FilePlan& file_plan = plan.files.at(piece.file);
  std::vector<Type> types;
  types.reserve(file_plan.columns.size());
  for (const uint32_t column : file_plan.columns)
    types.push_back(column == ignored_column ? Type() : plan.schema.columns[column].type);

  // The other half is for the file's reader, and for rows between it and the sorter.
  Sorter sorter(context, 0, context.memory_bytes() / 2, /*sample_tails=*/false);
  RowEncoder encoder(plan, file, file_plan, types);
  TaskResult result;
  open_source(request, file, context)
      ->read(piece.piece, types, [&](std::span<const Column> columns) {
        context.advance(columns[0].size());
        for (size_t row = 0; row < columns[0].size(); ++row)
          encoder.add(columns, row, piece.piece.rows_before + result.rows++, sorter);
      });
  if (result.rows != piece.piece.rows)
    refuse("{} is damaged or has changed: {} rows were read where {} were counted",
           quote(file.name), result.rows, piece.piece.rows);
  result.summary = encode(MapSummary{.streams = {{.samples = sorter.finish(result.files)}}});
  return result;
}

TaskResult write_rows(const LoadRequest& request, const LoadPlan& plan, const Share& share,
                      std::span<const DataFile> runs, TaskContext& context) {
  const std::vector<ColumnDef> columns = with_presence_column(plan.schema.columns);
  LayerWriter layer(context.store(), columns, [&] { return context.new_file_name("sst"); });
  // There, a key alone makes no row: `count` would find what `scan` cannot show.
  const bool as_in_hbase = std::ranges::contains(plan.schema.key, row_key_column);
  // A row waits here until the next shows whether its key is repeated.
  std::string row_key;
  std::string value;
  int64_t number = 0;
  std::vector<RowCell> cells;
  const auto write_waiting = [&] {
    if (number == 0 || (value.empty() && as_in_hbase)) return;
    cells.clear();
    for (ByteReader in(value); !in.empty();) {
      const auto column = static_cast<uint32_t>(in.varint());
      cells.push_back({.column = column, .cell = read_cell(in, form_of(columns.at(column).type))});
    }
    if (cells.empty())
      cells.push_back({.column = static_cast<uint32_t>(columns.size() - 1),
                       .cell = Cell::of(std::string_view())});
    layer.add(row_key, cells);
  };

  Progress progress(context);
  std::string scratch;
  for (Merger entries = merge_share(share, runs, context); entries.next();) {
    ByteReader in(entries.key());
    const std::string_view next_key = read_ordered_bytes(in, scratch);
    const int64_t next_number = read_ordered_word(in);
    if (number == 0 || next_key != row_key)
      write_waiting();
    else if (!request.keep_last_duplicate)
      refuse(
          "the row key {} is repeated, in {} and {}; {}keep the later row with --on-duplicate last",
          quote(format_row_key(plan.schema.key, row_key)),
          describe_numbered_row(request, plan, number),
          describe_numbered_row(request, plan, next_number),
          as_in_hbase ? "" : "add a column to --key, or ");
    row_key = next_key;
    value = entries.value();
    number = next_number;
    progress.count(value.size());
  }
  write_waiting();
  return {.files = layer.finish(), .rows = progress.report()};
}

}  // namespace sidekey
