#include "jobs/load/columnar_source.h"

#include "jobs/load/input_file.h"
#include "shared/base/text.h"
#include "shared/columnar/stripe_scan.h"
#include "shared/model/hbase_bytes.h"

namespace sidekey {
namespace {

constexpr uint64_t piece_rows = 400'000;

class ColumnarSource final : public Source {
 public:
  ColumnarSource(const InputFile& input, bool binary, TaskContext& context)
      : input_(input),
        binary_(binary),
        file_(open_columnar(open_bytes(input, context), {.name = input.name})) {}

  FileShape inspect() override {
    FileShape shape;
    for (const FileField& field : file_->fields())
      shape.columns.push_back({.name = field.name, .type = field.type});
    for (size_t stripe = 0; stripe < file_->stripes(); ++stripe) {
      const uint64_t rows = file_->first_row(stripe + 1) - file_->first_row(stripe);
      if (rows == 0) continue;
      if (shape.pieces.empty() || shape.pieces.back().rows >= piece_rows)
        shape.pieces.push_back({.start = stripe, .rows_before = file_->first_row(stripe)});
      shape.pieces.back().rows += rows;
    }
    return shape;
  }

  void read(const FilePiece& piece, std::span<const Type> types,
            const ColumnsVisitor& visit) override {
    const std::vector<FileField>& fields = file_->fields();
    std::vector<WantedColumn> wanted(fields.size());
    for (size_t i = 0; i < fields.size(); ++i)
      wanted[i] = {.column = {.type = fields[i].type}, .field = i};
    ScanCounts counts;
    const RowRange range{.first = piece.rows_before, .end = piece.rows_before + piece.rows};
    StripeScan(*file_, std::move(wanted), {}, counts)
        .scan({&range, 1}, [&](Batch& batch, uint64_t first_row, size_t /*size*/, Rows /*all*/) {
          for (size_t i = 0; i < fields.size(); ++i)
            if (fields[i].type != types[i])
              convert(fields[i], first_row, types[i], batch.columns[i]);
          visit(batch.columns);
          return true;
        });
  }

 private:
  void convert(const FileField& field, uint64_t first_row, Type type, Column& column) {
    std::swap(stated_, column);
    column.reset(form_of(type));
    std::string scratch;
    for (size_t row = 0; row < stated_.size(); ++row) {
      const bool present = stated_.present[row] != 0;
      const std::string text = present ? format_cell(field.type, stated_.cell(row)) : "";
      std::optional<Cell> cell = Cell();
      if (present)
        cell = binary_ && is_text(field.type) ? parse_binary_or_escaped_cell(type, text, scratch)
                                              : parse_cell(type, text, scratch);
      if (!cell) refuse_cell(input_, first_row + row, field.name, text, type);
      column.push(*cell);
    }
  }

  const InputFile& input_;
  bool binary_;
  std::unique_ptr<ColumnarFile> file_;
  Column stated_;
};

}  // namespace

std::unique_ptr<Source> open_columnar_source(const LoadRequest& request, const InputFile& file,
                                             TaskContext& context) {
  if (file.headerless)
    refuse("--columns is for text files, and {} names its own columns", quote(file.name));
  return std::make_unique<ColumnarSource>(file, request.binary, context);
}

}  // namespace sidekey
