#include "shared/attached/attached_reader.h"

#include <algorithm>

#include "shared/attached/partitions.h"
#include "shared/base/text.h"
#include "shared/model/cell_codec.h"
#include "shared/model/schema.h"
#include "shared/store/file_cache.h"

namespace sidekey {
namespace {

void fill_places(RowPlace first, size_t rows, Column& keys) {
  keys.reset(Form::bytes);
  keys.present.resize(rows, present_state);
  keys.words.resize(rows);
  append_with(keys.bytes, rows * 2 * ordered_word_bytes_max, [&](char* const start) {
    char* out = start;
    for (size_t row = 0; row < rows; ++row) {
      out = put_ordered_word(put_ordered_word(out, first.file),
                             static_cast<int64_t>(first.row + row));
      keys.words[row] = out - start;
    }
    return out;
  });
}

}  // namespace

std::unique_ptr<ColumnarFile> open_attached(FileCache& files, const OutsideFile& file) {
  return open_columnar(files.sources().open(file), {.name = file.uri},
                       {.objects = &files.objects(), .key = file.uri + '\0' + file.identity});
}

std::unordered_map<std::string_view, size_t> fields_by_name(const ColumnarFile& opened) {
  std::unordered_map<std::string_view, size_t> fields;
  for (const FileField& field : opened.fields())
    if (!fields.emplace(field.name, fields.size()).second)
      opened.label().fail_unreadable(fmt::format("it has two columns named {}", quote(field.name)));
  return fields;
}

AttachedReader::AttachedReader(const Attachment& table, const Selection& selection, ScanHints hints)
    : table_(table),
      columns_(selection.columns),
      positioned_(columns_.size()),
      has_rest_(!selection.families.empty()),
      hints_(hints) {
  for (const ColumnDef& column : table.columns)
    if (has_rest_ && column != file_column && !position_of(selection, column.name))
      columns_.push_back(column);
  std::ranges::sort(std::span(columns_).subspan(positioned_), {}, &ColumnDef::name);
}

std::vector<WantedColumn> AttachedReader::locate_columns(const ColumnarFile& opened,
                                                         const OutsideFile& file) const {
  const auto fields = fields_by_name(opened);
  std::vector<WantedColumn> located;
  for (const ColumnDef& column : columns_) {
    WantedColumn& wanted = located.emplace_back(column);
    if (std::ranges::contains(table_.partitions, column.name)) {
      push_partition_cell(folder_of(table_, file), column, wanted.constant);
      if (!wanted.constant.cell(0).present) wanted.constant = {};
    } else if (names_the_file(table_, column)) {
      wanted.constant.push(Cell::of(file.uri));
    } else if (const auto field = fields.find(qualifier_of(column.name)); field != fields.end()) {
      wanted.field = field->second;
    }
  }
  return located;
}

void AttachedReader::fill_rest(Batch& batch, size_t rows) const {
  batch.rest.reset(Form::bytes);
  std::string named;
  for (size_t row = 0; row < rows; ++row) {
    named.clear();
    for (size_t i = positioned_; i < columns_.size(); ++i) {
      const Column& column = batch.columns[i];
      if (column.present[row] == missing_state) continue;
      append_named_cell(named, columns_[i].name, column.form, column.cell(row));
    }
    batch.rest.push(Cell::of(named));
  }
}

bool AttachedReader::scan(ColumnarFile& opened, const OutsideFile& file, uint32_t position,
                          std::span<const RowRange> ranges, const PlacedVisitor& visit) {
  return StripeScan(opened, locate_columns(opened, file), hints_, counts_)
      .scan(ranges, [&](Batch& batch, uint64_t first_row, size_t size, Rows rows) {
        fill_places({.file = position, .row = first_row}, size, batch.keys);
        if (has_rest_) fill_rest(batch, size);
        return visit(batch, rows);
      });
}

}  // namespace sidekey
