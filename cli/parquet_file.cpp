#include "cli/parquet_file.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/builder_time.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/table_builder.h>
#include <arrow/util/decimal.h>
#include <parquet/arrow/writer.h>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t row_group_bytes = 32 * mebibyte;

void check(const arrow::Status& status) {
  if (!status.ok()) refuse("cannot write Parquet: {}", status.message());
}

template <class T>
T check(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(WritableFile& file) : file_(file) {}
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<int64_t> Tell() const override { return size_; }
  using OutputStream::Write;
  arrow::Status Write(const void* bytes, int64_t size) override {
    try {
      file_.append({static_cast<const char*>(bytes), static_cast<size_t>(size)});
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
    size_ += size;
    return arrow::Status::OK();
  }

 private:
  WritableFile& file_;
  int64_t size_ = 0;
};

std::shared_ptr<arrow::DataType> arrow_type(Type type) {
  switch (type.kind) {
    case TypeKind::int8: return arrow::int8();
    case TypeKind::int16: return arrow::int16();
    case TypeKind::int32: return arrow::int32();
    case TypeKind::int64: return arrow::int64();
    case TypeKind::float32: return arrow::float32();
    case TypeKind::float64: return arrow::float64();
    case TypeKind::decimal: return arrow::decimal128(type.precision, type.scale);
    case TypeKind::boolean: return arrow::boolean();
    case TypeKind::date: return arrow::date32();
    case TypeKind::timestamp:
      return arrow::timestamp(type.scale == nanosecond_scale ? arrow::TimeUnit::NANO
                                                             : arrow::TimeUnit::MICRO);
    default: return arrow::utf8();
  }
}

template <class Builder>
arrow::Status append_as(arrow::ArrayBuilder& builder, auto value) {
  return static_cast<Builder&>(builder).Append(static_cast<Builder::value_type>(value));
}

arrow::Status append(arrow::ArrayBuilder& builder, const ColumnDef& column, Cell cell) {
  if (!cell.present) return builder.AppendNull();
  switch (column.type.kind) {
    case TypeKind::int8: return append_as<arrow::Int8Builder>(builder, cell.word);
    case TypeKind::int16: return append_as<arrow::Int16Builder>(builder, cell.word);
    case TypeKind::int32: return append_as<arrow::Int32Builder>(builder, cell.word);
    case TypeKind::int64: return append_as<arrow::Int64Builder>(builder, cell.word);
    case TypeKind::float32:
      return append_as<arrow::FloatBuilder>(builder, double_of_word(cell.word));
    case TypeKind::float64:
      return append_as<arrow::DoubleBuilder>(builder, double_of_word(cell.word));
    case TypeKind::boolean: return append_as<arrow::BooleanBuilder>(builder, cell.word);
    case TypeKind::date: return append_as<arrow::Date32Builder>(builder, cell.word);
    case TypeKind::timestamp: return append_as<arrow::TimestampBuilder>(builder, cell.word);
    case TypeKind::decimal: {
      const Wide units = units_of(column.type, cell);
      return static_cast<arrow::Decimal128Builder&>(builder).Append(
          arrow::Decimal128(static_cast<int64_t>(units >> 64), static_cast<uint64_t>(units)));
    }
    default:
      if (!is_utf8(cell.bytes))
        refuse("column {} holds {}, which a Parquet string cannot; export it with --as sst",
               quote(column.name), quote(cell.bytes));
      return static_cast<arrow::StringBuilder&>(builder).Append(cell.bytes);
  }
}

}  // namespace

struct ParquetFile::Parts {
  void write_row_group() {
    const auto batch = check(rows->Flush());
    check(writer->WriteTable(*check(arrow::Table::FromRecordBatches({batch})), batch->num_rows()));
    bytes = 0;
  }

  std::unique_ptr<WritableFile> file;
  std::vector<ColumnDef> columns;
  std::unique_ptr<arrow::RecordBatchBuilder> rows;
  std::unique_ptr<parquet::arrow::FileWriter> writer;
  size_t bytes = 0;
};

ParquetFile::ParquetFile(std::unique_ptr<WritableFile> file, std::vector<ColumnDef> columns)
    : parts_(std::make_unique<Parts>(std::move(file), std::move(columns))) {
  arrow::FieldVector fields;
  for (const auto& [name, type] : parts_->columns)
    fields.push_back(arrow::field(name, arrow_type(type)));
  const auto schema = arrow::schema(fields);
  parts_->rows = check(arrow::RecordBatchBuilder::Make(schema, arrow::default_memory_pool(), 0));
  parts_->writer = check(parquet::arrow::FileWriter::Open(
      *schema, arrow::default_memory_pool(), std::make_shared<Sink>(*parts_->file),
      parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build()));
}

ParquetFile::~ParquetFile() = default;

void ParquetFile::add(std::span<const Cell> row) {
  for (size_t i = 0; i < row.size(); ++i) {
    check(append(*parts_->rows->GetField(static_cast<int>(i)), parts_->columns[i], row[i]));
    parts_->bytes += sizeof row[i].word + row[i].bytes.size();
  }
  if (parts_->bytes >= row_group_bytes) parts_->write_row_group();
}

void ParquetFile::finish() {
  if (parts_->bytes > 0) parts_->write_row_group();
  check(parts_->writer->Close());
  parts_->file->finish();
}

}  // namespace sidekey
