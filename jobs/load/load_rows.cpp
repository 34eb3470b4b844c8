#include "jobs/load/load_rows.h"

#include <algorithm>

#include "jobs/load/piece_reader.h"
#include "jobs/load/row_writer.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"
#include "shared/model/key_codec.h"
#include "shared/sort/merger.h"
#include "shared/sort/sorter.h"
#include "shared/task/progress.h"

namespace sidekey {
namespace {

std::vector<Form> forms_of(const Schema& schema) {
  std::vector<Form> forms;
  forms.reserve(schema.columns.size());
  for (const ColumnDef& column : schema.columns) forms.push_back(form_of(column.type));
  return forms;
}

// Merges the values of two rows with the same key. Where both have a column, the later cell wins.
std::string merge_cells(std::string_view earlier, std::string_view later) {
  std::map<uint64_t, std::string_view> by_column;
  for (const std::string_view value : {earlier, later}) {
    for (ByteReader in(value); !in.empty();) {
      const char* start = in.rest().begin();
      const uint64_t column = in.varint();
      read_cell(in, Form::bytes);
      by_column[column] = {start, in.rest().begin()};
    }
  }
  std::string merged;
  for (const auto& [column, pair] : by_column) merged += pair;
  return merged;
}

std::string describe_load_line(const LoadPlan& plan, uint64_t line) {
  const FilePlan& file =
      *(std::ranges::lower_bound(plan.files, line, {}, &FilePlan::lines_before) - 1);
  return describe_line(file.file.name, file.file.format, line - file.lines_before);
}

}  // namespace

TaskResult sort_piece(const LoadSpec& spec, const LoadPlan& plan, const LoadPiece& piece,
                      uint32_t pieces, TaskContext& context) {
  const std::vector<Form> forms = forms_of(plan.schema);
  // The other half is for the file's reader, and for rows between it and the sorter.
  Sorter sorter(context, 0, context.memory_bytes() / 2, /*sample_tails=*/false);
  std::string entry;
  const auto add = [&](const TableRow& row) {
    size_t room = ordered_bytes_max(row.key.size()) + ordered_word_bytes_max;
    for (const RowCell& each : row.cells) room += varint_bytes_max + cell_bytes_max(each.cell);
    if (entry.size() < room) entry.resize(room);
    char* const key = entry.data();
    char* const tail = put_ordered_bytes(key, row.key);
    char* const value = put_ordered_word(tail, static_cast<int64_t>(row.line));
    char* end = value;
    for (const RowCell& each : row.cells)
      end = put_cell(put_varint(end, each.column), forms[each.column], each.cell);
    sorter.add({key, value}, tail - key, {value, end});
    return true;
  };
  TaskResult result = read_piece(spec, plan, piece, context, add).value_or(TaskResult());
  auto [samples, indexes] = sorter.finish(result.files, pieces);
  result.summary = encode(
      MapSummary{.streams = {{.samples = std::move(samples), .indexes = std::move(indexes)}}});
  return result;
}

TaskResult write_rows(const LoadRequest& request, const LoadPlan& plan, const Share& share,
                      std::span<const RunSlice> slices, TaskContext& context) {
  const std::vector<Form> forms = forms_of(plan.schema);
  TableRowWriter writer(plan.schema, context);
  // A row waits here until the next shows whether its key is repeated.
  std::string row_key;
  std::string value;
  int64_t line = 0;
  std::vector<RowCell> cells;
  const auto write_waiting = [&] {
    if (line == 0) return;
    cells.clear();
    for (ByteReader in(value); !in.empty();) {
      const auto column = static_cast<uint32_t>(in.varint());
      cells.emplace_back(column, read_cell(in, forms.at(column)));
    }
    writer.add(row_key, cells);
  };

  // To HBase each line is a put, which leaves the row's other cells alone.
  const bool merges_repeats = is_import_tsv(request);
  Progress progress(context);
  std::string scratch;
  for (Merger entries = merge_slices(slices, share.range, context); entries.next();) {
    ByteReader in(entries.key());
    const std::string_view next_key = read_ordered_bytes(in, scratch);
    const int64_t next_line = read_ordered_word(in);
    if (line == 0 || next_key != row_key)
      write_waiting();
    else if (!request.keep_last_duplicate)
      refuse("the row key {} is repeated, in {} and {}; {}keep the later row with " SETTING(
                 "on-duplicate") " last",
             quote(format_row_key(plan.schema.key, row_key)), describe_load_line(plan, line),
             describe_load_line(plan, next_line),
             std::ranges::contains(plan.schema.key, row_key_column)
                 ? ""
                 : "add a column to " SETTING("key") ", or ");
    const bool adds_to_row = merges_repeats && line != 0 && next_key == row_key;
    if (adds_to_row)
      value = merge_cells(value, entries.value());
    else
      value = entries.value();
    row_key = next_key;
    line = next_line;
    progress.count(value.size());
  }
  write_waiting();
  return {.files = writer.finish(), .rows = progress.report()};
}

}  // namespace sidekey
