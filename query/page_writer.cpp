#include "query/page_writer.h"

#include <algorithm>

#include "shared/model/cell_codec.h"
#include "shared/model/key_codec.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {

PageWriter::PageWriter(const QueryPlan& plan, uint64_t rows_max, QueryPage& page)
    : filter_(plan.predicate, plan.selection),
      rows_left_(rows_max == 0 ? std::numeric_limits<uint64_t>::max() : rows_max),
      page_(page) {
  for (size_t i = 0; i < plan.output.size(); ++i) {
    if (const auto in_batch = position_of(plan.selection, plan.output[i].name))
      positions_.emplace_back(i, *in_batch);
    else if (!plan.selection.families.empty())
      named_positions_[plan.output[i].name] = i;
  }
}

bool PageWriter::full() const { return rows_left_ == 0 || page_.rows.size() >= 2 * mebibyte; }

void PageWriter::add(const Batch& batch, Rows rows) {
  const std::vector<uint8_t>& matches = filter_.matches(batch);
  for (const uint32_t row : rows)
    if (matches[row] != 0) write_row(batch, row);
}

void PageWriter::write_row(const Batch& batch, uint32_t row) {
  std::string& out = page_.rows;
  append_sized(out, batch.keys.text(row));
  for (const auto& [in_output, in_batch] : positions_) {
    const Column& column = batch.columns[in_batch];
    if (column.present[row] == 0) continue;
    append_varint(out, in_output + 1);
    append_cell(out, column.form, column.cell(row));
  }
  for (ByteReader in(named_positions_.empty() ? "" : batch.rest.text(row)); !in.empty();) {
    const NamedCell cell = read_named_cell(in);
    append_varint(out, named_positions_.at(cell.name) + 1);
    out += cell.encoded;
  }
  append_varint(out, 0);
  if (rows_left_ > 0) --rows_left_;
}

bool for_each_row(const Schema& result, std::string_view rows,
                  const std::function<bool(std::span<const Cell>)>& visit) {
  const auto is_row_key = [](const ColumnDef& column) { return column.name == row_key_name; };
  const size_t key_position =
      std::ranges::find_if(result.columns, is_row_key) - result.columns.begin();
  std::vector<Cell> cells(result.columns.size());
  std::string key_text;
  for (ByteReader in(rows); !in.empty();) {
    std::ranges::fill(cells, Cell());
    const std::string_view key = in.sized();
    if (key_position < cells.size())
      cells[key_position] = Cell::of(key_text = format_row_key(result.key, key));
    while (const uint64_t position = in.varint())
      cells[position - 1] = read_cell(in, form_of(result.columns.at(position - 1).type));
    if (!visit(cells)) return false;
  }
  return true;
}

}  // namespace sidekey
