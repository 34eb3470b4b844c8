#include "tables/layered/layer_writer.h"

#include <algorithm>

#include "shared/model/cell_codec.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"
#include "tables/layered/page.h"

namespace sidekey {
namespace {

constexpr size_t stripe_bytes_max = mebibyte;

// A column is rare in a stripe when it has a cell in fewer than one of this many rows.
constexpr size_t rare_ratio = 16;
// A rare column this large gets its own page all the same, so that its neighbours stay cheap.
constexpr size_t large_column_bytes = 64 * kibibyte;

}  // namespace

std::vector<ColumnDef> with_presence_column(std::vector<ColumnDef> columns) {
  columns.push_back(presence_column);
  return columns;
}

LayerWriter::LayerWriter(FileSink& store, std::span<const ColumnDef> columns,
                         std::function<std::string()> new_name, size_t file_bytes_max)
    : store_(store),
      columns_(columns),
      new_name_(std::move(new_name)),
      file_bytes_max_(file_bytes_max),
      gathered_position_(columns.size()) {}

LayerWriter::Gathered& LayerWriter::gathered_for(uint32_t column) {
  uint32_t& position = gathered_position_[column];
  if (position < gathered_count_ && gathered_[position].column == column)
    return gathered_[position];
  position = gathered_count_++;
  if (position == gathered_.size()) gathered_.emplace_back();
  Gathered& gathered = gathered_[position];
  gathered.column = column;
  gathered.rows.clear();
  gathered.cells.reset(form_of(columns_[column].type));
  return gathered;
}

void LayerWriter::add(std::string_view key, std::span<const RowCell> cells, RowMarks deleted) {
  size_t row_bytes = key.size();
  for (const RowCell& each : cells) row_bytes += sizeof each.cell.word + each.cell.bytes.size();
  // A row that fills a stripe gets one to itself, and so each large cell has an entry of its own.
  if (keys_.size() == page_rows_max || stripe_bytes_ + row_bytes > stripe_bytes_max) write_stripe();
  bool hollow = true;
  for (const auto& [column, cell, time_ms] : cells) {
    Gathered& gathered = gathered_for(column);
    gathered.rows.push_back(keys_.size());
    gathered.cells.push_stored(cell, time_ms);
    hollow &= !cell.present;
    stripe_.has_deletes |= !cell.present;
    stripe_.oldest_ms = stripe_.oldest_ms == 0 ? time_ms : std::min(stripe_.oldest_ms, time_ms);
    stripe_.newest_ms = std::max(stripe_.newest_ms, time_ms);
  }
  stripe_.has_deletes |= deleted != 0;
  marks_.push(Cell::of(static_cast<int64_t>(deleted | (hollow ? hollow_mark : 0))));
  keys_.push(Cell::of(key));
  stripe_bytes_ += row_bytes;
}

void LayerWriter::write_stripe() {
  if (keys_.size() == 0) return;
  if (!file_) file_ = std::make_unique<SstWriter>(store_, new_name_(), SstLayout::pages);
  write_page(PageKind::row_keys, {}, keys_);

  std::vector<const Gathered*> by_name;
  for (const Gathered& gathered : std::span(gathered_).first(gathered_count_))
    by_name.push_back(&gathered);
  std::ranges::sort(by_name, {},
                    [&](const Gathered* each) -> auto& { return columns_[each->column].name; });
  std::map<std::string_view, std::vector<const Gathered*>> rare_by_family;
  for (const Gathered* each : by_name) {
    if (each->rows.size() * rare_ratio >= keys_.size() ||
        each->cells.bytes.size() >= large_column_bytes)
      write_column_page(*each);
    else
      rare_by_family[family_of(columns_[each->column].name)].push_back(each);
  }
  for (const auto& [family, rare] : rare_by_family) write_sparse_page(family, rare);

  if (stripe_.has_deletes) write_page(PageKind::row_marks, {}, marks_);

  stripe_.first_key = keys_.text(0);
  stripe_.last_key = keys_.text(keys_.size() - 1);
  stripe_.rows = keys_.size();
  stripes_.push_back(std::exchange(stripe_, {}));
  // Large cells must not leave their memory behind in every column that they pass through.
  if (stripe_bytes_ > stripe_bytes_max) gathered_.clear();
  keys_.reset(Form::bytes);
  marks_.reset(Form::word);
  stripe_bytes_ = gathered_count_ = 0;
  if (file_bytes_ >= file_bytes_max_) finish_file();
}

void LayerWriter::write_page(PageKind kind, std::string_view name, const Column& column) {
  encode_page(column, page_);
  file_->add(page_key(stripes_.size(), kind, name), page_);
  file_bytes_ += page_.size();
}

void LayerWriter::write_column_page(const Gathered& gathered) {
  const bool gaps = gathered.rows.size() < keys_.size();
  if (gaps) {
    padded_.reset(gathered.cells.form);
    for (size_t i = 0; i < gathered.rows.size(); ++i) {
      padded_.pad(gathered.rows[i]);
      padded_.push_stored(gathered.cells.cell(i), gathered.cells.time_ms(i));
    }
    padded_.pad(keys_.size());
  }
  write_page(PageKind::column, columns_[gathered.column].name, gaps ? padded_ : gathered.cells);
}

void LayerWriter::write_sparse_page(std::string_view family,
                                    std::span<const Gathered* const> rare) {
  std::vector<std::string> rows(keys_.size());
  for (const Gathered* each : rare) {
    for (size_t i = 0; i < each->rows.size(); ++i)
      append_timed_cell(rows[each->rows[i]], columns_[each->column].name, each->cells.form,
                        each->cells.cell(i), each->cells.time_ms(i));
  }
  padded_.reset(Form::bytes);
  for (const std::string& row : rows) padded_.push(Cell::of(row));
  write_page(PageKind::sparse, family, padded_);
}

void LayerWriter::finish_file() {
  if (!file_) return;
  file_->add(directory_key, encode_directory(stripes_));
  DataFile& file = files_.emplace_back(file_->finish());
  file.first_key = stripes_.front().first_key;
  file.rows = 0;
  for (const Stripe& stripe : stripes_) file.rows += stripe.rows;
  file_.reset();
  stripes_.clear();
  file_bytes_ = 0;
}

std::vector<DataFile> LayerWriter::finish() {
  write_stripe();
  finish_file();
  return std::move(files_);
}

}  // namespace sidekey
