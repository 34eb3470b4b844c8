#pragma once

#include <memory>
#include <span>

#include "formats/input/spelling_evidence.h"

namespace sidekey {

struct JsonMember {
  std::string_view name;
  // A number as it is written, and a nested value as compact JSON; nothing for null.
  std::optional<std::string_view> text;
  FieldKind kind = FieldKind::bare;
};

// Parses lines that each hold one JSON object.
class JsonLineParser {
 public:
  // With `any_bytes`, strings need not be UTF-8, and `\u005CxHH` in one is that byte.
  explicit JsonLineParser(bool any_bytes);
  ~JsonLineParser();

  // Throws BadRow. The members last until the next call.
  std::span<const JsonMember> parse(std::string_view line);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
