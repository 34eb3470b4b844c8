#include "test/support/parquet.h"

#include <arrow/array/builder_binary.h>
#include <arrow/io/file.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

namespace sidekey::test {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <class T>
T check(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace

std::string write_parquet(const std::string& path, const std::vector<TextColumn>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const TextColumn& column : columns) {
    arrow::StringBuilder builder;
    for (const Text& cell : column.cells)
      check(cell ? builder.Append(*cell) : builder.AppendNull());
    fields.push_back(arrow::field(column.name, arrow::utf8()));
    arrays.push_back(check(builder.Finish()));
  }
  constexpr int64_t group_rows = 1000;
  const auto file = check(arrow::io::FileOutputStream::Open(path));
  check(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), arrays), arrow::default_memory_pool(), file,
      group_rows, parquet::WriterProperties::Builder().enable_page_checksum()->build()));
  check(file->Close());
  return path;
}

std::vector<TextColumn> read_parquet(const std::string& path) {
  const auto reader = check(parquet::arrow::OpenFile(check(arrow::io::ReadableFile::Open(path)),
                                                     arrow::default_memory_pool()));
  const auto table = check(check(reader->GetRecordBatchReader())->ToTable());
  std::vector<TextColumn> columns;
  for (int i = 0; i < table->num_columns(); ++i) {
    TextColumn& column =
        columns.emplace_back(table->field(i)->name(), table->field(i)->type()->ToString());
    for (int64_t row = 0; row < table->num_rows(); ++row) {
      const auto cell = check(table->column(i)->GetScalar(row));
      column.cells.push_back(cell->is_valid ? Text(cell->ToString()) : std::nullopt);
    }
  }
  return columns;
}

}  // namespace sidekey::test
