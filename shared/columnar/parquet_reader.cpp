#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <algorithm>

#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/columnar/arrow_cells.h"
#include "shared/columnar/block_checksums.h"
#include "shared/columnar/formats.h"
#include "shared/model/limits.h"
#include "shared/source/arrow_file.h"
#include "shared/store/read_meter.h"

namespace sidekey {
namespace {

// A parsed footer takes about this many times its stored size.
constexpr size_t footer_growth = 8;
constexpr size_t footer_end_bytes = sizeof(uint32_t) + parquet_mark.size();

void check(const arrow::Status& status, const FileLabel& label) {
  if (!status.ok()) label.fail_unreadable(status.message());
}

template <class T>
T check(arrow::Result<T> result, const FileLabel& label) {
  check(result.status(), label);
  return std::move(result).ValueUnsafe();
}

// Parquet has checksums for pages only, so ParquetWriter puts one before the footer.
std::shared_ptr<parquet::FileMetaData> read_checked_footer(const ReadableFile& file,
                                                           const FileLabel& label) {
  if (file.size() < footer_end_bytes) label.fail_unreadable("it has no footer");
  const uint64_t size =
      footer_end_bytes + sizeof(uint64_t) +
      load<uint32_t>(file.read_string(file.size() - footer_end_bytes, sizeof(uint32_t)).data());
  if (size > file.size()) label.fail_unreadable("its footer has the wrong size");
  const std::string bytes = file.read_string(file.size() - size, size);
  if (load<uint64_t>(bytes.data()) != checksum(std::string_view(bytes).substr(sizeof(uint64_t))))
    label.fail_unreadable("its footer fails its checksum");
  return parquet::ReadMetaData(
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(bytes)));
}

std::unique_ptr<ReadableFile> with_checked_pages(std::unique_ptr<ReadableFile> file,
                                                 const parquet::FileMetaData& footer,
                                                 const FileLabel& label) {
  const auto& notes = footer.key_value_metadata();
  const int note = notes ? notes->FindKey(block_checksums_key) : -1;
  if (note < 0) label.fail_unreadable("its footer has no checksums");
  const uint64_t before_footer = file->size() - footer_end_bytes - footer.size() - sizeof(uint64_t);
  return with_checked_blocks(std::move(file), before_footer, notes->value(note), label);
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

// What one stored integer is worth in the units of the field's type; 0 where that is not plain.
int64_t units_per_integer(const arrow::DataType& type, const parquet::ColumnDescriptor& column) {
  if (column.sort_order() != parquet::SortOrder::SIGNED) return 0;
  if (type.id() != arrow::Type::TIMESTAMP)
    return arrow::is_signed_integer(type.id()) || type.id() == arrow::Type::DATE32 ||
                   arrow::is_decimal(type.id())
               ? 1
               : 0;
  const auto* time =
      dynamic_cast<const parquet::TimestampLogicalType*>(column.logical_type().get());
  if (time == nullptr) return 0;
  using Unit = parquet::LogicalType::TimeUnit;
  if ((time->time_unit() == Unit::NANOS) != (type_for(type).scale == nanosecond_scale)) return 0;
  return time->time_unit() == Unit::MILLIS ? 1000 : 1;
}

// A minimum or maximum as a cell, if its order in the file is the order of our values.
std::optional<Cell> statistic_as_cell(const std::string& plain, const arrow::DataType& type,
                                      const parquet::ColumnDescriptor& column) {
  const Type ours = type_for(type);
  Wide integer = 0;
  switch (column.physical_type()) {
    case parquet::Type::FLOAT: return Cell::of(word_of_double(ByteReader(plain).fixed<float>()));
    case parquet::Type::DOUBLE: return Cell::of(word_of_double(ByteReader(plain).fixed<double>()));
    case parquet::Type::BYTE_ARRAY:
      return arrow::is_base_binary_like(type.id()) ? std::optional(Cell::of(plain)) : std::nullopt;
    case parquet::Type::INT32: integer = ByteReader(plain).fixed<int32_t>(); break;
    case parquet::Type::INT64: integer = ByteReader(plain).fixed<int64_t>(); break;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      if (ours.kind != TypeKind::decimal || plain.empty() || plain.size() > sizeof(Wide))
        return std::nullopt;
      integer = signed_value(plain);
      break;
    default: return std::nullopt;
  }
  const int64_t units = units_per_integer(type, column);
  if (units == 0 || form_of(ours) != Form::word || integer != static_cast<int64_t>(integer))
    return std::nullopt;
  integer *= units;
  if (integer != static_cast<int64_t>(integer)) return std::nullopt;
  return Cell::of(static_cast<int64_t>(integer));
}

class ParquetFields final : public FieldReader {
 public:
  ParquetFields(std::unique_ptr<arrow::RecordBatchReader> batches, const FileLabel& label)
      : batches_(std::move(batches)), label_(label) {}

  size_t next() override {
    batch_ = label_.guard([&] { return check(batches_->Next(), label_); });
    return batch_ ? batch_->num_rows() : 0;
  }

  void fill(size_t position, Column& column) override {
    const auto number = static_cast<int>(position);
    try {
      convert_array(*batch_->column(number), column);
    } catch (const Error& error) {
      label_.fail_unreadable(
          fmt::format("column {}: {}", quote(batch_->column_name(number)), error.what()));
    }
  }

 private:
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  const FileLabel& label_;
  std::shared_ptr<arrow::RecordBatch> batch_;
};

class ParquetFile final : public ColumnarFile {
 public:
  ParquetFile(std::unique_ptr<ReadableFile> file, const FileLabel& label, const FooterCache& cache)
      : ColumnarFile(label) {
    if (cache.objects != nullptr) footer_ = cache.objects->find<parquet::FileMetaData>(cache.key);
    // The footer counts once, however it is come by.
    const uint64_t read_before = bytes_read_by_thread;
    if (label.in_store) {
      if (!footer_) footer_ = read_checked_footer(*file, label);
      file = with_checked_pages(std::move(file), *footer_, label);
    }
    const auto source = as_arrow_file(std::move(file));
    if (!footer_) footer_ = parquet::ReadMetaData(source);
    bytes_read_by_thread = read_before + footer_->size();
    if (cache.objects != nullptr)
      cache.objects->keep(cache.key, footer_, footer_->size() * footer_growth);

    open(source);
    for (const auto& field : reader_->manifest().schema_fields)
      fields_.push_back({.name = field.field->name(),
                         .type = type_for(*field.field->type()),
                         .typeless = field.field->type()->id() == arrow::Type::NA});
    for (int stripe = 0; stripe < footer_->num_row_groups(); ++stripe) {
      const auto about = footer_->RowGroup(stripe);
      add_stripe(about->num_rows(), about->total_byte_size());
    }
  }

  ValueSet bounds(size_t stripe, size_t field) override {
    return label_.guard([&] { return stated_bounds(static_cast<int>(stripe), field); });
  }

  std::unique_ptr<FieldReader> read(size_t stripe, std::span<const size_t> fields) override {
    std::vector<int> leaves;
    for (const size_t field : fields) add_leaves(reader_->manifest().schema_fields[field], leaves);
    reader_->set_batch_size(static_cast<int64_t>(run_rows(stripe)));
    return label_.guard([&] {
      return std::make_unique<ParquetFields>(
          check(reader_->GetRecordBatchReader({static_cast<int>(stripe)}, leaves), label_), label_);
    });
  }

 private:
  void open(const std::shared_ptr<arrow::io::RandomAccessFile>& source) {
    // Reading a piece at a time keeps memory free of the size of the row groups.
    parquet::ReaderProperties pages(arrow::system_memory_pool());
    pages.enable_buffered_stream();
    pages.set_buffer_size(std::clamp<int64_t>(8 * mebibyte / (footer_->num_columns() + 1),
                                              16 * kibibyte, 512 * kibibyte));
    pages.set_page_checksum_verification(!label_.in_store);
    parquet::ArrowReaderProperties arrays(/*use_threads=*/false);
    arrays.set_pre_buffer(false);
    // Nanoseconds would wrap silently for the years 1 and 9999, which Spark's tables are full of.
    arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(source, pages, footer_), label_);
    reader_ = check(builder.memory_pool(arrow::system_memory_pool())->properties(arrays)->Build(),
                    label_);
  }

  [[nodiscard]] ValueSet stated_bounds(int stripe, size_t field) const {
    const auto& about = reader_->manifest().schema_fields[field];
    if (!about.is_leaf()) return ValueSet::everything();
    const auto group = footer_->RowGroup(stripe);
    // Null where the writer is known to have ordered the values wrongly.
    const auto statistics = group->ColumnChunk(about.column_index)->statistics();
    if (!statistics) return ValueSet::everything();
    if (statistics->HasNullCount() && statistics->null_count() == group->num_rows())
      return {.missing = true};
    ValueSet values = ValueSet::present();
    if (statistics->HasMinMax()) {
      const std::string plain_min = statistics->EncodeMin();
      const std::string plain_max = statistics->EncodeMax();
      const auto min = statistic_as_cell(plain_min, *about.field->type(), *statistics->descr());
      const auto max = statistic_as_cell(plain_max, *about.field->type(), *statistics->descr());
      if (min && max) values = values_between(fields_[field].type, *min, *max);
    }
    values.missing = !statistics->HasNullCount() || statistics->null_count() != 0;
    return values;
  }

  std::shared_ptr<parquet::FileMetaData> footer_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_parquet(std::unique_ptr<ReadableFile> file,
                                           const FileLabel& label, const FooterCache& cache) {
  return label.guard([&] { return std::make_unique<ParquetFile>(std::move(file), label, cache); });
}

}  // namespace sidekey
