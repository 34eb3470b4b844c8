#include "jobs/load/parquet_source.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include "jobs/load/arrow_cells.h"
#include "jobs/load/input_file.h"
#include "shared/base/text.h"
#include "shared/model/hbase_bytes.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr uint64_t piece_rows = 400'000;
constexpr int64_t batch_rows_max = 2048;
constexpr int64_t batch_bytes = mebibyte;

class ParquetSource final : public Source {
 public:
  ParquetSource(const InputFile& file, bool binary, TaskContext& context)
      : file_(file), binary_(binary) {
    // Reading a page at a time keeps memory free of the size of the row groups.
    parquet::ReaderProperties pages(arrow::system_memory_pool());
    pages.enable_buffered_stream();
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays(/*use_threads=*/false);
    arrays.set_pre_buffer(false);
    // Nanoseconds would wrap silently for the years 1 and 9999, which Spark's tables are full of.
    arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check_read(builder.Open(open_input(file, context), pages), file);
    reader_ = check_read(
        builder.memory_pool(arrow::system_memory_pool())->properties(arrays)->Build(), file);
    check_read(reader_->GetSchema(&schema_), file);
  }

  FileShape inspect() override {
    FileShape shape;
    for (const auto& field : schema_->fields())
      shape.columns.push_back({.name = field->name(), .type = type_for(*field->type())});
    uint64_t rows_before = 0;
    for (int group = 0; group < reader_->num_row_groups(); ++group) {
      const uint64_t rows = describe(group)->num_rows();
      if (rows > 0 && (shape.pieces.empty() || shape.pieces.back().rows >= piece_rows))
        shape.pieces.push_back({.start = static_cast<uint64_t>(group), .rows_before = rows_before});
      if (rows > 0) shape.pieces.back().rows += rows;
      rows_before += rows;
    }
    return shape;
  }

  void read(const FilePiece& piece, std::span<const Type> types,
            const ColumnsVisitor& visit) override {
    std::vector<Column> columns(types.size());
    uint64_t row = piece.rows_before;
    for (auto group = static_cast<int>(piece.start);
         row < piece.rows_before + piece.rows && group < reader_->num_row_groups(); ++group) {
      const auto about = describe(group);
      const int64_t row_bytes =
          (about->total_byte_size() / std::max<int64_t>(about->num_rows(), 1)) + 1;
      reader_->set_batch_size(std::clamp<int64_t>(batch_bytes / row_bytes, 1, batch_rows_max));
      const auto batches = check_read(reader_->GetRecordBatchReader({group}), file_);
      while (const auto batch = check_read(batches->Next(), file_)) {
        for (int i = 0; i < batch->num_columns(); ++i)
          convert(*batch, i, row, types[i], columns[i]);
        visit(columns);
        row += batch->num_rows();
      }
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<parquet::RowGroupMetaData> describe(int group) const {
    return reader_->parquet_reader()->metadata()->RowGroup(group);
  }

  void convert(const arrow::RecordBatch& batch, int position, uint64_t first_row, Type type,
               Column& column) {
    const std::string& name = batch.column_name(position);
    const Type stated = type_for(*schema_->field(position)->type());
    try {
      convert_array(*batch.column(position), stated == type ? column : stated_);
    } catch (const Error& error) {
      refuse("cannot read column {} of {}: {}", quote(name), quote(file_.name), error.what());
    }
    if (stated == type) return;
    column.reset(form_of(type));
    std::string scratch;
    for (size_t row = 0; row < stated_.size(); ++row) {
      const bool present = stated_.present[row] != 0;
      const std::string text = present ? format_cell(stated, stated_.cell(row)) : "";
      std::optional<Cell> cell = Cell();
      if (present)
        cell = binary_ && is_text(stated) ? parse_binary_or_escaped_cell(type, text, scratch)
                                          : parse_cell(type, text, scratch);
      if (!cell) refuse_cell(file_, first_row + row, name, text, type);
      column.push(*cell);
    }
  }

  const InputFile& file_;
  bool binary_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  Column stated_;
};

}  // namespace

std::unique_ptr<Source> open_parquet(const LoadRequest& request, const InputFile& file,
                                     TaskContext& context) {
  if (file.headerless)
    refuse("--columns is for text files, and {} names its own columns", quote(file.name));
  return std::make_unique<ParquetSource>(file, request.binary, context);
}

}  // namespace sidekey
