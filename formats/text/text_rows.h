// The rows of a text file, whichever its format.
#pragma once

#include "formats/input/bad_rows.h"
#include "formats/text/csv_splitter.h"
#include "formats/text/text_buffer.h"

namespace sidekey {

// It lasts until the next is read.
struct TextRow {
  std::span<const Field> fields;
  std::string_view text;
  uint64_t line = 0;  // Its first.
  std::optional<BadRow> flaw;
  bool is_all_quoted = false;
};

class TextRows {
 public:
  virtual ~TextRows() = default;
  // The next row that starts before the byte `end`, or null. Refuses the file where no later row
  // could be trusted, and where the user must say whether a row is data.
  virtual const TextRow* next(uint64_t end) = 0;
};

// In both, `names` are the file's columns, and all arguments must outlive the result. A delimited
// file needs the names only for messages.
std::unique_ptr<TextRows> read_csv_rows(const FileTask& file, TextBuffer& text,
                                        const std::vector<std::string>& names);
// Adds the names that it meets.
std::unique_ptr<TextRows> read_json_rows(const FileTask& file, TextBuffer& text,
                                         std::vector<std::string>& names);

}  // namespace sidekey
