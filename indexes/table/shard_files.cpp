#include "indexes/table/shard_files.h"

#include <algorithm>

#include "indexes/entries/shards.h"
#include "shared/model/batch.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"
#include "shared/store/file_cache.h"

namespace sidekey {
namespace {

void spell_intervals(Column& column) {
  const Column cells = std::exchange(column, {});
  for (size_t row = 0; row < cells.size(); ++row) {
    const Cell cell = cells.cell(row);
    column.push(cell.present ? Cell::of(format_cell({.kind = TypeKind::interval}, cell)) : cell);
  }
}

// Parquet's INTERVAL has only milliseconds, so the files hold an INTERVAL as its text.
ParquetLayout layout_of(const IndexDef& index) {
  const std::vector<ColumnDef>& columns = index.layout.columns;
  const bool one_family = std::ranges::all_of(columns, [&](const ColumnDef& column) {
    return family_of(column.name) == family_of(columns[0].name);
  });
  ParquetLayout layout{.ends_in_keys = true, .group_rows = table_index_group_rows};
  for (const auto& [name, type] : columns)
    layout.columns.push_back({.name = one_family && qualifier_of(name) != row_key_name
                                          ? std::string(qualifier_of(name))
                                          : name,
                              .type = type.kind == TypeKind::interval ? Type() : type});
  layout.columns.push_back(row_key_column);
  for (const KeyColumn& key : index.key) {
    if (key.column.type.kind == TypeKind::interval) break;
    layout.sorted_by.push_back(std::ranges::find(columns, key.column) - columns.begin());
  }
  return layout;
}

}  // namespace

ShardWriter::ShardWriter(FileSink& store, const std::string& name, const IndexDef& index)
    : file_(store, name, Durability::synced),
      columns_{.columns = index.layout.columns},
      decoder_(index, columns_),
      parquet_([this](std::string_view bytes) { file_.append(bytes); }, layout_of(index)) {
  decoder_.clear(batch_);
}

void ShardWriter::add(std::string_view key, std::string_view value) {
  if (rows_++ == 0) first_key_ = key;
  decoder_.append(key, value, batch_);
  batch_bytes_ += key.size() + value.size();
  if (batch_.size() == page_rows_max || batch_bytes_ >= mebibyte) flush();
}

void ShardWriter::flush() {
  for (size_t i = 0; i < columns_.columns.size(); ++i)
    if (columns_.columns[i].type.kind == TypeKind::interval) spell_intervals(batch_.columns[i]);
  batch_.columns.push_back(std::move(batch_.keys));
  parquet_.add(batch_.columns);
  batch_.keys = std::move(batch_.columns.back());
  decoder_.clear(batch_);
  batch_bytes_ = 0;
}

DataFile ShardWriter::finish() {
  flush();
  parquet_.finish();
  DataFile file = file_.finish();
  file.rows = rows_;
  file.first_key = first_key_;
  return file;
}

std::optional<uint64_t> read_shard_file(FileCache& files, const IndexDef& index,
                                        const DataFile& file, const Selection& wanted,
                                        ScanHints hints, uint64_t first_row,
                                        const PlacedVisitor& visit) {
  const auto opened =
      open_columnar(open_data_file(files.store(), file), {.name = file.name, .in_store = true},
                    {.objects = &files.objects(), .key = file.name});
  const std::vector<ColumnDef>& held = index.layout.columns;
  if (opened->rows() != file.rows || opened->fields().size() != held.size() + 1)
    fail_damaged(file.name, "it does not hold the rows that were written");
  std::vector<WantedColumn> columns;
  columns.reserve(wanted.columns.size() + 1);
  for (const ColumnDef& column : wanted.columns)
    columns.push_back(
        {.column = column,
         .field = std::ranges::find(held, column.name, &ColumnDef::name) - held.begin()});
  columns.push_back({.column = row_key_column, .field = held.size()});

  std::optional<uint64_t> stopped_at;
  ScanCounts counts;
  const RowRange rest{.first = first_row};
  StripeScan(*opened, std::move(columns), hints, counts)
      .scan({&rest, 1}, [&](Batch& batch, uint64_t first, size_t size, Rows rows) {
        std::swap(batch.keys, batch.columns.back());
        if (!visit(batch, rows)) stopped_at = first + size;
        return !stopped_at;
      });
  return stopped_at;
}

std::vector<bool> shards_to_read(const IndexDef& index, const ValueTest& test) {
  const TableLayout& layout = index.layout;
  const auto column = std::ranges::find(layout.columns, layout.shard_by, &ColumnDef::name);
  const ValueSet values = values_required(test, layout.shard_by);
  const auto cells =
      column == layout.columns.end() ? std::nullopt : listed_cells(column->type, values);
  std::vector<bool> wanted(layout.shards, !cells);
  for (const Cell cell : cells.value_or(std::vector<Cell>()))
    wanted[shard_of_cell(layout, column->type, cell)] = true;
  return wanted;
}

}  // namespace sidekey
