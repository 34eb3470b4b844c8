// The arguments of HBase's shell commands, which are Ruby literals.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/base/scanner.h"

namespace sidekey {

struct RubyValue {
  enum class Kind : uint8_t { string, word, list, hash };

  Kind kind = Kind::string;
  std::string text;
  bool had_hex = false;
  // A string with \xHH and \\ left for a filter's parser, which must see which operands had them.
  std::string unexpanded;
  std::vector<RubyValue> items;  // A hash has its keys and values in turn.
  size_t place = 0;
};

// Reads to the end of the text. `KEY => value` pairs without braces make one hash.
std::vector<RubyValue> read_ruby_arguments(Scanner& in);

}  // namespace sidekey
