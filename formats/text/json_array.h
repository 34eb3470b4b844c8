#pragma once

#include "formats/text/text_buffer.h"

namespace sidekey {

// Cuts a JSON array into its elements, each of which counts as a line of the buffer. It only
// follows brackets and strings, and leaves each element to be parsed.
class JsonArrayElements {
 public:
  // Both must outlive it. REQUIRES: `text` is just inside the array.
  JsonArrayElements(const FileTask& file, TextBuffer& text) : file_(file), text_(text) {}

  // It lasts until the next call. Refuses an array that does not end the file, or does not end.
  std::optional<std::string_view> next();

 private:
  // Moves to the next character that is no white space; nothing at the end of the file.
  std::optional<char> peek();
  [[noreturn]] void refuse_here(std::string_view problem) const;

  const FileTask& file_;
  TextBuffer& text_;
  bool is_first_ = true;
  bool closed_ = false;
};

}  // namespace sidekey
