#include "jobs/load/survey.h"

#include <algorithm>
#include <unordered_map>

#include "formats/input/columnar_source.h"
#include "formats/input/input_file.h"
#include "formats/text/text_source.h"
#include "jobs/load/input_listing.h"
#include "jobs/load/table_parts.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

FoundFile found_as(uint32_t operand, const InputFile& file) {
  return {.operand = operand,
          .name = file.name,
          .uri = file.uri,
          .folder = file.folder,
          .bytes = file.bytes,
          .identity = file.identity};
}

// Each task reports on every column, and the master keeps the reports, so a wide file gets few.
uint64_t inspected_bytes_each(const FoundFile& file) {
  constexpr uint64_t column_reports_max = 100'000;
  const uint64_t tasks_max =
      std::max<uint64_t>(1, column_reports_max / std::max(file.layout.width, 1U));
  return std::max<uint64_t>(text_piece_bytes, (file.bytes / tasks_max) + 1);
}

void merge_columns(FileShape& shape, const std::vector<FileColumn>& more) {
  if (shape.file.format == FileFormat::csv) {
    for (size_t i = 0; i < more.size(); ++i) shape.columns.at(i).merge(more[i]);
    return;
  }
  std::unordered_map<std::string, size_t> positions;
  for (size_t i = 0; i < shape.columns.size(); ++i) positions[shape.columns[i].name] = i;
  for (const FileColumn& column : more) {
    const auto [entry, fresh] = positions.try_emplace(column.name, shape.columns.size());
    fresh ? shape.columns.push_back(column) : shape.columns[entry->second].merge(column);
  }
  if (shape.columns.size() > columns_max) refuse("a table takes at most {} columns", columns_max);
}

}  // namespace

std::optional<Phase> plan_listing(const LoadRequest& request) {
  Phase list{.name = "list"};
  for (uint32_t i = 0; i < request.files.size(); ++i)
    if (!request.files[i].uri.empty())
      list.tasks.push_back({.params = encode(found_as(i, request.files[i]))});
  return list.tasks.empty() ? std::nullopt : std::optional(std::move(list));
}

FoundFiles list_files(const FoundFile& operand, Sources& sources) {
  FoundFiles found;
  for (const InputFile& file : list_input(operand.name, operand.uri, sources))
    found.files.push_back(found_as(operand.operand, file));
  return found;
}

Phase plan_survey(const LoadRequest& request, std::span<const FoundFiles> listed) {
  Phase survey{.name = "survey", .percent_of_rest = 10};
  const auto add_task = [&](const FoundFile& found) {
    survey.tasks.push_back({.params = encode(found)});
  };
  auto next = listed.begin();
  for (uint32_t i = 0; i < request.files.size(); ++i) {
    const InputFile& file = request.files[i];
    if (file.uri.empty())
      add_task(found_as(i, file));
    else
      std::ranges::for_each(next++->files, add_task);
  }
  return survey;
}

FileShape survey_file(const LoadSpec& spec, FoundFile found, TaskContext& context) {
  if (found.format == FileFormat::table_part) return survey_table_part(std::move(found), context);
  FileTask file = file_task(spec, found, context);
  file.format = found.format = format_of(file.input, context);
  FileShape shape =
      file.format == FileFormat::columnar ? inspect_columnar(file) : survey_text(file);
  found.layout = shape.file.layout;
  if (shape.file.format == FileFormat::json_array) found.format = FileFormat::json_array;
  shape.file = std::move(found);
  return shape;
}

std::optional<Phase> plan_inspection(std::span<const FileShape> shapes, bool may_guess) {
  Phase inspect{.name = "inspect", .percent_of_rest = 20};
  for (uint32_t position = 0; position < shapes.size(); ++position) {
    const FileShape& shape = shapes[position];
    TextRange range{
        .position = position, .file = shape.file, .end = shape.end, .lines_before = shape.lines};
    const uint64_t range_bytes = inspected_bytes_each(shape.file);
    for (; !shape.whole && range.end != file_end; range.guessed = true) {
      range.start = range.end;
      const bool is_last = !may_guess || range.start + range_bytes >= shape.file.bytes;
      range.end = is_last ? file_end : range.start + range_bytes;
      inspect.tasks.push_back({.params = encode(range)});
    }
  }
  return inspect.tasks.empty() ? std::nullopt : std::optional(std::move(inspect));
}

void extend_shape(FileShape& shape, const FileShape& range) {
  if (range.start != shape.end) return;
  merge_columns(shape, range.columns);
  const uint64_t rows = shape.rows();
  for (FilePiece piece : range.pieces) {
    piece.rows_before += rows;
    piece.lines_before += shape.lines;
    shape.pieces.push_back(piece);
  }
  shape.file.layout.all_quoted &= range.file.layout.all_quoted;
  shape.end = range.end;
  shape.lines += range.lines;
  shape.whole = range.whole;
}

}  // namespace sidekey
