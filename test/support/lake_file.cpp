#include "test/support/lake_file.h"

#include <arrow/array/builder_base.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <filesystem>
#include <map>
#include <orc/OrcFile.hh>

#include "test/support/cli.h"

namespace sidekey::test {
namespace {

struct FileType {
  std::shared_ptr<arrow::DataType> in_arrow;
  orc::TypeKind in_orc;
};

FileType type_of(const TextColumn& column) {
  const std::map<std::string, FileType> types{
      {"binary", {arrow::utf8(), orc::STRING}},  {"int16", {arrow::int16(), orc::SHORT}},
      {"int32", {arrow::int32(), orc::INT}},     {"int64", {arrow::int64(), orc::LONG}},
      {"float", {arrow::float32(), orc::FLOAT}}, {"double", {arrow::float64(), orc::DOUBLE}}};
  return types.at(column.type);
}

std::shared_ptr<arrow::Array> as_array(const TextColumn& column) {
  const auto type = type_of(column).in_arrow;
  const auto scalar = [&](const std::string& text) {
    if (column.type == "binary") return arrow::MakeScalar(type, arrow::Buffer::FromString(text));
    return column.type.starts_with("int") ? arrow::MakeScalar(type, std::stol(text))
                                          : arrow::MakeScalar(type, std::stod(text));
  };
  const auto builder = arrow::MakeBuilder(type).ValueOrDie();
  for (const Text& cell : column.cells)
    PARQUET_THROW_NOT_OK(cell ? builder->AppendScalar(*scalar(*cell).ValueOrDie())
                              : builder->AppendNull());
  return builder->Finish().ValueOrDie();
}

std::string as_parquet(const std::vector<TextColumn>& columns, size_t stripe_rows,
                       const std::string& padding) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const TextColumn& column : columns) {
    fields.push_back(arrow::field(column.name, type_of(column).in_arrow));
    arrays.push_back(as_array(column));
  }
  const auto table = arrow::Table::Make(arrow::schema(fields), arrays);
  const auto out = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const auto writer =
      parquet::arrow::FileWriter::Open(*table->schema(), arrow::default_memory_pool(), out)
          .ValueOrDie();
  PARQUET_THROW_NOT_OK(writer->WriteTable(*table, static_cast<int64_t>(stripe_rows)));
  PARQUET_THROW_NOT_OK(writer->AddKeyValueMetadata(arrow::key_value_metadata({"pad"}, {padding})));
  PARQUET_THROW_NOT_OK(writer->Close());
  return out->Finish().ValueOrDie()->ToString();
}

class OrcBytes final : public orc::OutputStream {
 public:
  [[nodiscard]] uint64_t getLength() const override { return bytes.size(); }
  [[nodiscard]] uint64_t getNaturalWriteSize() const override { return 4096; }
  [[nodiscard]] const std::string& getName() const override { return name_; }
  void write(const void* more, size_t size) override {
    bytes.append(static_cast<const char*>(more), size);
  }
  void close() override {}

  std::string bytes;

 private:
  std::string name_ = "a test's file";
};

void fill_batch(const TextColumn& column, size_t first, size_t rows,
                orc::ColumnVectorBatch& batch) {
  batch.numElements = rows;
  batch.hasNulls = true;
  for (size_t row = 0; row < rows; ++row) {
    const Text& cell = column.cells[first + row];
    batch.notNull[row] = cell ? 1 : 0;
    if (!cell) continue;
    if (auto* texts = dynamic_cast<orc::StringVectorBatch*>(&batch)) {
      texts->data[row] = const_cast<char*>(cell->data());
      texts->length[row] = std::ssize(*cell);
    } else if (auto* reals = dynamic_cast<orc::DoubleVectorBatch*>(&batch)) {
      reals->data[row] = std::stod(*cell);
    } else {
      dynamic_cast<orc::LongVectorBatch&>(batch).data[row] = std::stol(*cell);
    }
  }
}

std::string as_orc(const std::vector<TextColumn>& columns, size_t stripe_rows,
                   const std::string& padding) {
  const auto type = orc::createStructType();
  for (const TextColumn& column : columns)
    type->addStructField(column.name, orc::createPrimitiveType(type_of(column).in_orc));
  // Each batch then ends a stripe, whose statistics are merged from those of two halves.
  orc::WriterOptions options;
  options.setStripeSize(1).setRowIndexStride((stripe_rows + 1) / 2);
  options.setCompression(orc::CompressionKind_NONE);
  OrcBytes out;
  const auto writer = orc::createWriter(*type, &out, options);
  const auto batch = writer->createRowBatch(stripe_rows);
  for (size_t first = 0; first < columns[0].cells.size(); first += stripe_rows) {
    batch->numElements = std::min(stripe_rows, columns[0].cells.size() - first);
    for (size_t i = 0; i < columns.size(); ++i)
      fill_batch(columns[i], first, batch->numElements,
                 *dynamic_cast<orc::StructVectorBatch&>(*batch).fields[i]);
    writer->add(*batch);
  }
  writer->addUserMetadata("pad", padding);
  writer->close();
  return out.bytes;
}

}  // namespace

std::string write_lake_file(const std::string& path, const std::vector<TextColumn>& columns,
                            const FileLayout& layout) {
  const auto padded = [&](size_t padding) {
    return (layout.format == LakeFormat::orc ? as_orc : as_parquet)(columns, layout.stripe_rows,
                                                                    std::string(padding, ' '));
  };
  // From here to 16 KiB, the lengths that hold the padding take the same room.
  constexpr size_t padding_min = 128;
  std::string bytes = padded(padding_min);
  if (layout.bytes > bytes.size()) bytes = padded(padding_min + layout.bytes - bytes.size());
  if (layout.bytes != 0 && bytes.size() != layout.bytes)
    throw std::length_error("the file cannot be padded to that size");
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  return write_file(path, bytes);
}

}  // namespace sidekey::test
