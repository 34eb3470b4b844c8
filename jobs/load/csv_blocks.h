#pragma once

#include <arrow/csv/parser.h>
#include <arrow/io/type_fwd.h>

#include "jobs/load/load.h"

namespace sidekey {

// Feeds a text file to Arrow's CSV parser, a block of whole rows at a time.
class CsvBlocks {
 public:
  // Reads the header.
  CsvBlocks(const LoadRequest& request, const InputFile& file, TaskContext& context);

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  // Where the next block starts.
  [[nodiscard]] uint64_t offset() const { return offset_; }
  [[nodiscard]] uint64_t rows_before() const { return rows_before_; }

  // REQUIRES: an offset and a row count that an earlier pass gave.
  void skip_to(uint64_t offset, uint64_t rows_before);
  // Returns how many rows the next block has, which is 0 only at the end of the file.
  size_t next(uint64_t rows_max);

  // Calls `visit(text, quoted)` for the block's cells in one column.
  template <class Visit>
  void visit_column(size_t column, Visit visit) const {
    std::ignore = parser_->VisitColumn(
        static_cast<int32_t>(column), [&](const uint8_t* data, uint32_t size, bool quoted) {
          visit(std::string_view(reinterpret_cast<const char*>(data), size), quoted);
          return arrow::Status::OK();
        });
  }

 private:
  [[nodiscard]] std::string_view unread() const {
    return std::string_view(buffer_).substr(consumed_);
  }
  void consume(size_t size);
  void fill();
  char find_delimiter();
  size_t parse(int32_t columns, int32_t rows_max);

  const InputFile& file_;
  TaskContext& context_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  arrow::csv::ParseOptions options_;
  std::unique_ptr<arrow::csv::BlockParser> parser_;
  std::vector<std::string> header_;
  std::string buffer_;
  size_t consumed_ = 0;
  bool ended_ = false;
  uint64_t offset_ = 0;
  uint64_t rows_before_ = 0;
};

}  // namespace sidekey
