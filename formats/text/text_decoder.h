#pragma once

#include <string>
#include <string_view>

namespace sidekey {

// Turns text of a named encoding into UTF-8, a part at a time.
class TextDecoder {
 public:
  // Refuses an unknown name as wrong usage.
  explicit TextDecoder(const std::string& encoding);
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder();

  // Refuses `file` if it is not in the encoding.
  std::string convert(std::string_view bytes, bool last, std::string_view file);

 private:
  std::string encoding_;
  void* converter_;
  std::string pending_;  // The start of a character.
  size_t converted_ = 0;
};

}  // namespace sidekey
