#include "jobs/load/csv_source.h"

#include <algorithm>

#include "jobs/load/csv_blocks.h"
#include "jobs/load/input_file.h"
#include "shared/base/text.h"
#include "shared/model/hbase_bytes.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

constexpr uint64_t piece_bytes = 32 * mebibyte;

class CsvSource final : public Source {
 public:
  CsvSource(const LoadRequest& request, const InputFile& file, TaskContext& context)
      : request_(request), file_(file), context_(context), blocks_(request, file, context) {}

  FileShape inspect() override {
    FileShape shape{.pieces = {FilePiece()}};
    for (const std::string& name : blocks_.header()) shape.columns.push_back({.name = name});
    // Only from the start can a reader tell a line break inside quotes from one between rows.
    const bool divisible = !is_compressed(file_);
    while (const size_t rows = blocks_.next(std::numeric_limits<uint64_t>::max())) {
      for (size_t i = 0; i < shape.columns.size(); ++i) {
        TypeEvidence& evidence = shape.columns[i].evidence;
        blocks_.visit_column(i, [&](std::string_view text, bool quoted) {
          if (!is_missing(text, quoted))
            evidence.add(request_.binary ? "" : text);  // Bytes tell no type.
        });
      }
      context_.advance(rows);
      shape.pieces.back().rows += rows;
      if (divisible && blocks_.offset() - shape.pieces.back().start >= piece_bytes)
        shape.pieces.push_back({.start = blocks_.offset(), .rows_before = blocks_.rows_before()});
    }
    if (shape.pieces.back().rows == 0) shape.pieces.pop_back();
    return shape;
  }

  void read(const FilePiece& piece, std::span<const Type> types,
            const ColumnsVisitor& visit) override {
    blocks_.skip_to(piece.start, piece.rows_before);
    std::vector<Column> columns(blocks_.header().size());
    for (uint64_t row = piece.rows_before; row < piece.rows_before + piece.rows;
         row = blocks_.rows_before()) {
      if (blocks_.next(piece.rows_before + piece.rows - row) == 0) return;
      for (size_t i = 0; i < columns.size(); ++i) convert(i, row, types[i], columns[i]);
      visit(columns);
    }
  }

 private:
  [[nodiscard]] bool is_missing(std::string_view text, bool quoted) const {
    return !quoted && (text.empty() || std::ranges::contains(request_.null_texts, text));
  }

  void convert(size_t position, uint64_t first_row, Type type, Column& column) {
    // Large cells must not leave their memory behind in every column that they pass through.
    if (column.bytes.capacity() > mebibyte) std::string().swap(column.bytes);
    column.reset(form_of(type));
    const std::string& name = blocks_.header()[position];
    const bool must_be_lossless = is_numeric(type) && !request_.binary && !is_typed_by_user(name);
    blocks_.visit_column(position, [&](std::string_view text, bool quoted) {
      // Where quotes cannot be marking a string, they are only the writer's habit.
      if (is_missing(text, quoted && type.kind == TypeKind::string)) {
        column.push({});
        return;
      }
      const auto cell = request_.binary ? parse_escaped_cell(type, text, scratch_)
                                        : parse_cell(type, text, scratch_);
      if (!cell) refuse_cell(file_, first_row + column.size(), name, text, type);
      if (must_be_lossless && (has_leading_zero(text) || rounds_whole_number(type, text, *cell)))
        refuse(
            "{}: column {} holds {}, which the table's {} would store as {}; retype the column to "
            "STRING, or accept that by naming it in --types",
            describe_row(file_, first_row + column.size()), quote(name), quote(text),
            type_name(type), format_cell(type, *cell));
      column.push(*cell);
    });
  }

  static bool has_leading_zero(std::string_view text) {
    return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  }

  [[nodiscard]] bool is_typed_by_user(const std::string& column) const {
    return std::ranges::any_of(request_.types, [&](const auto& typed) {
      return typed.first == column || qualifier_of(typed.first) == qualifier_of(column);
    });
  }

  const LoadRequest& request_;
  const InputFile& file_;
  TaskContext& context_;
  CsvBlocks blocks_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<Source> open_csv(const LoadRequest& request, const InputFile& file,
                                 TaskContext& context) {
  return std::make_unique<CsvSource>(request, file, context);
}

}  // namespace sidekey
