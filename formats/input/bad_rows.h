// Rows that cannot be loaded.
#pragma once

#include <exception>

#include "formats/input/file_shape.h"

namespace sidekey {

// Thrown for one row, to whoever knows its place.
struct BadRow : std::exception {
  BadRow(std::string what, std::string_view in_column = {}, std::string_view cell = {})
      : problem(std::move(what)), column(in_column), value(cell) {}

  std::string problem;
  std::string column;
  std::string value;
};

BadRow bad_cell(std::string_view column, std::string_view text, std::string_view problem);
[[noreturn]] void refuse_row(const FileTask& file, uint64_t line, const BadRow& bad);

// A task's rejected rows are a file of this stream, as JSON Lines.
constexpr uint32_t rejects_stream = 1;

// Refuses the first bad row, unless the request keeps rejects.
class BadRows {
 public:
  explicit BadRows(const FileTask& file) : file_(file) {}

  // `text` is the row as written, in a text file.
  void add(uint64_t line, std::string_view text, const BadRow& bad);
  // Adds their file, if there were any.
  void finish(std::vector<DataFile>& files) const;

 private:
  const FileTask& file_;
  std::string lines_;
  uint64_t count_ = 0;
};

// Refuses more rejected rows than a job's output may hold. `advice` ends the message.
void require_few_rejects(size_t bytes, std::string_view advice);

}  // namespace sidekey
