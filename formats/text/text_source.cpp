#include "formats/text/text_source.h"

#include <algorithm>

#include "formats/text/csv_layout.h"
#include "formats/text/text_rows.h"
#include "shared/base/byte_order_mark.h"
#include "shared/base/text.h"
#include "shared/task/progress.h"

namespace sidekey {
namespace {

// What a row weighs for progress beside its bytes, so that short rows are reported often too.
constexpr size_t row_weight = 128;

std::unique_ptr<TextRows> read_rows(const FileTask& file, TextBuffer& text,
                                    std::vector<std::string>& names) {
  return file.format == FileFormat::csv ? read_csv_rows(file, text, names)
                                        : read_json_rows(file, text, names);
}

bool is_null(const ReadOptions& options, std::string_view text) {
  return !options.null_texts.empty() && std::ranges::contains(options.null_texts, text);
}

// Reads the rows that start before `end` into `shape`, whose columns have only their names.
void inspect_rows(const FileTask& file, TextBuffer& text, uint64_t end, uint64_t first_line,
                  FileShape& shape) {
  std::vector<std::string> names;
  for (FileColumn& column : std::exchange(shape.columns, {}))
    names.push_back(std::move(column.name));
  std::vector<ColumnSampler> samplers(std::max<size_t>(names.size(), file.layout.width));
  const auto rows = read_rows(file, text, names);
  const bool divisible = is_divisible(file);
  Progress progress(file.context);
  FilePiece piece{.start = text.offset(), .lines_before = text.lines() - first_line};
  while (const TextRow* row = rows->next(end)) {
    text.require_text(row->text, row->line);
    if (row->flaw && !file.options.keeps_rejects) refuse_row(file, row->line, *row->flaw);
    if (samplers.size() < names.size()) samplers.resize(names.size());
    if (!row->flaw) shape.file.layout.all_quoted &= row->is_all_quoted;
    for (const Field& field : row->flaw ? std::span<const Field>() : row->fields) {
      ColumnSampler& sampler = samplers[field.column];
      if (field.kind == FieldKind::quoted && field.text.empty())
        sampler.column().spellings.note(Sign::quoted_empty);
      else if (field.kind == FieldKind::quoted || !is_null(file.options, field.text))
        // Bytes tell no type.
        sampler.add(file.options.binary ? "" : field.text, field.kind);
    }
    progress.count(row->text.size() + row_weight);
    ++piece.rows;
    if (divisible && text.offset() - piece.start >= text_piece_bytes) {
      shape.pieces.push_back(piece);
      piece = {.start = text.offset(),
               .rows_before = shape.rows(),
               .lines_before = text.lines() - first_line};
    }
  }
  progress.report();
  if (piece.rows > 0) shape.pieces.push_back(piece);
  shape.columns.reserve(samplers.size());
  for (size_t i = 0; i < samplers.size(); ++i) {
    shape.columns.push_back(std::move(samplers[i].column()));
    if (i < names.size()) shape.columns.back().name = std::move(names[i]);
  }
  shape.end = text.offset();
  shape.lines = text.lines() - first_line;
  shape.whole = text.ended() && text.unread().empty();
}

// Leaves `text` inside the array, if the file is one.
FileFormat find_json_format(const FileTask& file, TextBuffer& text) {
  if (file.input.headerless)
    refuse(SETTING("columns") " is for delimited files, and {} names its own columns",
           quote(file.input.name));
  const std::string_view start = text.unread();
  const size_t first = start.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || start[first] != '[') return FileFormat::json_lines;
  text.consume(first + 1, 0);
  return FileFormat::json_array;
}

}  // namespace

FileShape survey_text(FileTask file) {
  TextBuffer text(file, 0, 0);
  if (text.unread().starts_with(byte_order_mark)) text.consume(byte_order_mark.size(), 0);
  while (text.lines() + 1 < file.options.first_line && text.take_line()) {
  }
  FileShape shape;
  if (file.format == FileFormat::csv)
    read_csv_header(file, text, shape);
  else
    shape.file.format = file.format = find_json_format(file, text);
  shape.end = shape.file.layout.start = text.offset();
  shape.lines = text.lines();
  file.layout = shape.file.layout;
  if (!is_divisible(file) || file.input.bytes <= text_piece_bytes)
    inspect_rows(file, text, file_end, 0, shape);
  return shape;
}

FileShape inspect_text(const FileTask& file, const TextRange& range) {
  try {
    TextBuffer text(file, range.start - (range.guessed ? 1 : 0), range.lines_before);
    if (range.guessed) text.take_line();
    FileShape shape{.file = {.layout = file.layout}, .start = text.offset()};
    // The header is read again only for the sake of messages.
    if (!range.guessed && file.format == FileFormat::csv) shape.columns = survey_text(file).columns;
    inspect_rows(file, text, range.end, text.lines(), shape);
    return shape;
  } catch (const Error& error) {
    if (!range.guessed || error.kind() != ErrorKind::invalid) throw;
    return {.start = file_end};
  }
}

uint64_t read_text(const FileTask& file, const FilePiece& piece, std::span<CellReader> readers,
                   BadRows& bad_rows, const FileRowVisitor& visit) {
  std::vector<std::string> names;
  for (const CellReader& reader : readers) names.push_back(reader.name);
  TextBuffer text(file, piece.start, piece.lines_before);
  const auto rows = read_rows(file, text, names);
  FileRow row;
  // ImportTsv's empty field replaces an older cell, though a typed column has no empty value.
  const bool empty_field_deletes = is_import_tsv(file.options);
  const auto take = [&](const TextRow& written) {
    if (written.flaw) throw BadRow(*written.flaw);
    row.cells.clear();
    for (const auto& [cell, column, kind] : written.fields) {
      if (column >= readers.size()) refuse("{} has changed", quote(file.input.name));
      CellReader& reader = readers[column];
      // Where quotes cannot be marking a string, they are only the writer's habit.
      const bool is_string =
          is_text_or_binary(reader.type) && reader.type.kind != TypeKind::character;
      const bool is_marked = is_string && kind == FieldKind::quoted;
      if (!is_marked && is_null(file.options, cell)) continue;
      if (!cell.empty() || (is_string && !file.layout.all_quoted))
        reader.read(column, cell, kind, row.cells);
      else if (empty_field_deletes)
        row.cells.push_back({.column = column});
    }
    return visit(row);
  };
  Progress progress(file.context);
  for (uint64_t count = 0; count < piece.rows; ++count) {
    const TextRow* written = rows->next(file_end);
    if (written == nullptr) break;
    row.number = piece.rows_before + count;
    row.line = written->line;
    try {
      if (!take(*written)) break;
    } catch (const BadRow& bad) {
      bad_rows.add(written->line, written->text, bad);
    }
    progress.count(written->text.size() + row_weight);
  }
  return progress.report();
}

}  // namespace sidekey
