#pragma once

#include <string>
#include <string_view>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {

// Writes a list, map or struct as compact JSON, at the end of a string.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out), start_(out.size()) {}

  // `json` is a whole value, or an opening bracket.
  void add(std::string_view json) {
    if (out_.size() > start_ && !std::string_view("[{:").contains(out_.back())) out_ += ',';
    out_ += json;
    // A few stored bytes can repeat an element without end.
    if (out_.size() - start_ > row_bytes_max)
      refuse("it holds a nested value larger than {}", format_bytes(row_bytes_max));
  }
  void close(char bracket) { out_ += bracket; }
  void add_name(std::string_view name) { add(json_string(name) + ':'); }
  // JSON's names are strings, so a map's key of another kind becomes the string of its JSON.
  void add_key(const std::string& json) {
    json.starts_with('"') ? add(json + ':') : add_name(json);
  }

 private:
  std::string& out_;
  size_t start_;
};

}  // namespace sidekey
