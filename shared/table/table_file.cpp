#include "shared/table/table_file.h"

#include <algorithm>
#include <set>

#include "shared/model/schema.h"
#include "shared/store/data_file.h"
#include "shared/table/page.h"

namespace sidekey {

TableFile::TableFile(Store& store, const DataFile& file, const Selection& selection)
    : name_(file.name), sst_(open_data_file(store, file), file.name), selection_(selection) {
  if (!sst_.seek(directory_key)) fail_damaged(name_, "it has no directory");
  stripes_ = decode_directory(sst_.value(), name_);
  uint64_t rows = 0;
  for (const Stripe& stripe : stripes_) rows += stripe.rows;
  if (stripes_.empty() || rows != file.rows || stripes_[0].first_key != file.first_key)
    fail_damaged(name_, "it does not hold the rows that were written");
  for (size_t i = 0; i < selection.columns.size(); ++i) positions_[selection.columns[i].name] = i;
}

uint32_t TableFile::stripe_holding(std::string_view key) const {
  const auto after = std::ranges::upper_bound(stripes_, key, std::less(), &Stripe::first_key);
  return after == stripes_.begin() ? 0 : after - stripes_.begin() - 1;
}

void TableFile::decode_current_page(uint32_t stripe, Column& column) {
  try {
    decode_page(sst_.value(), column);
  } catch (const Error& error) {
    fail_damaged(name_, error.what());
  }
  if (column.size() != stripes_[stripe].rows) fail_damaged(name_, "a page has the wrong row count");
}

bool TableFile::read_page(uint32_t stripe, PageKind kind, std::string_view name, Form form,
                          Column& column) {
  column.reset(form);
  const std::string key = page_key(stripe, kind, name);
  if (!sst_.seek(key) || sst_.key() != key) return false;
  decode_current_page(stripe, column);
  if (column.form != form) fail_damaged(name_, "a page does not have its column's type");
  return true;
}

void TableFile::read(uint32_t stripe, Batch& batch) {
  if (!read_page(stripe, PageKind::row_keys, {}, Form::bytes, batch.keys))
    fail_damaged(name_, "a stripe has no row keys");
  batch.columns.resize(selection_.columns.size());
  std::set<std::string_view> families_with_rare;
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    const auto& [name, type] = selection_.columns[i];
    if (!read_page(stripe, PageKind::column, name, form_of(type), batch.columns[i]))
      families_with_rare.insert(family_of(name));
  }
  for (const std::string_view family : families_with_rare) read_rare_columns(stripe, family, batch);
  for (Column& column : batch.columns) column.pad(batch.size());
  if (!selection_.families.empty()) read_rest(stripe, batch.rest);
}

void TableFile::read_rare_columns(uint32_t stripe, std::string_view family, Batch& batch) {
  if (!read_page(stripe, PageKind::sparse, family, Form::bytes, page_)) return;
  for (size_t row = 0; row < page_.size(); ++row) {
    for (ByteReader cells(page_.text(row)); !cells.empty();) {
      const NamedCell named = read_named_cell(cells);
      const auto position = positions_.find(named.name);
      if (position == positions_.end()) continue;
      Column& column = batch.columns[position->second];
      column.pad(row);
      column.push(named.as(column.form));
    }
  }
}

void TableFile::read_rest(uint32_t stripe, Column& rest) {
  std::vector<std::string> rows(stripes_[stripe].rows);
  const size_t name_start = page_key(stripe, PageKind::column).size();
  for (const std::string& family : selection_.families) {
    const std::string prefix = page_key(stripe, PageKind::column, family + ":");
    for (bool more = sst_.seek(prefix); more && sst_.key().starts_with(prefix);
         more = sst_.next()) {
      const std::string_view name = sst_.key().substr(name_start);
      if (positions_.contains(name)) continue;
      decode_current_page(stripe, page_);
      for (size_t row = 0; row < rows.size(); ++row) {
        if (page_.present[row] == 0) continue;
        append_sized(rows[row], name);
        append_cell(rows[row], page_.form, page_.cell(row));
      }
    }
    if (read_page(stripe, PageKind::sparse, family, Form::bytes, page_))
      for (size_t row = 0; row < rows.size(); ++row) rows[row] += page_.text(row);
  }

  // Sorting makes the result the same wherever stripes were cut, and so an index's checksum too.
  rest.reset(Form::bytes);
  std::vector<NamedCell> cells;
  std::string sorted;
  for (const std::string& row : rows) {
    cells.clear();
    for (ByteReader in(row); !in.empty();)
      if (const NamedCell cell = read_named_cell(in); !positions_.contains(cell.name))
        cells.push_back(cell);
    std::ranges::sort(cells, {}, &NamedCell::name);
    sorted.clear();
    for (const NamedCell& cell : cells) append_named_cell(sorted, cell);
    rest.push(Cell::of(sorted));
  }
}

}  // namespace sidekey
