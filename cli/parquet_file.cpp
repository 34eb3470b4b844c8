#include "cli/parquet_file.h"

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {

ParquetFile::ParquetFile(std::unique_ptr<WritableFile> file, const std::vector<ColumnDef>& columns)
    : file_(std::move(file)),
      definitions_(columns),
      writer_([this](std::string_view bytes) { file_->append(bytes); },
              {.columns = columns, .group_rows = mebibyte}) {
  for (const ColumnDef& column : columns) columns_.emplace_back(form_of(column.type));
}

void ParquetFile::add(std::span<const Cell> row) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (is_text(definitions_[i].type) && !is_utf8(row[i].bytes))
      refuse(
          "column {} holds {}, which a Parquet string cannot; make the column a BINARY, or "
          "export it with --as sst",
          quote(definitions_[i].name), quote(row[i].bytes));
    columns_[i].push(row[i]);
    bytes_ += sizeof row[i].word + row[i].bytes.size();
  }
  if (bytes_ >= mebibyte) flush();
}

void ParquetFile::flush() {
  writer_.add(columns_);
  for (Column& column : columns_) column.reset(column.form);
  bytes_ = 0;
}

void ParquetFile::finish() {
  flush();
  writer_.finish();
  file_->finish();
}

}  // namespace sidekey
