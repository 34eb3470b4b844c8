// Cuts delimited text into fields, in place. Arrow's parser cannot say where a row began, or what
// it held, and both are needed to report a bad row and to divide a file among tasks.
//
// Text given here must be followed by `text_padding` line feeds, which end every search.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "formats/input/quoting.h"
#include "formats/input/spelling_evidence.h"
#include "shared/codec/bytes.h"

namespace sidekey {

constexpr size_t text_padding = 16;

// The first delimiter or line end from `at` on.
inline const char* find_field_end(const char* at, char delimiter) {
  constexpr uint64_t ones = 0x0101010101010101;
  for (;; at += sizeof ones) {
    const auto word = load<uint64_t>(at);
    // The lowest bit that this sets is in the first byte that equals `c`.
    const auto matches = [&](char c) {
      const uint64_t differ = word ^ (ones * static_cast<uint8_t>(c));
      return (differ - ones) & ~differ & (ones << 7);
    };
    if (const uint64_t found = matches(delimiter) | matches('\n') | matches('\r'); found != 0)
      return at + (std::countr_zero(found) / 8);
  }
}

inline const char* past_line_end(const char* end) {
  return end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
}

struct Field {
  std::string_view text;
  uint32_t column = 0;
  FieldKind kind = FieldKind::bare;
};

struct CsvDialect {
  char delimiter = ',';
  Quoting quoting = Quoting::double_quotes;
  bool padded = false;  // Spaces before a field are no part of it.
};

struct CsvRow {
  std::vector<Field> fields;  // Not the bare empty ones, nor any past the limit on columns.
  size_t width = 0;           // All of them.
  std::string_view text;      // Without its line end.
  size_t size = 0;            // With it.
  size_t lines = 0;
  std::optional<Field> stray;  // The first that has text after its closing quote, as written.

  [[nodiscard]] bool is_all_quoted() const {
    return fields.size() == width && std::ranges::all_of(fields, [](const Field& field) {
             return field.kind == FieldKind::quoted;
           });
  }
};

class CsvSplitter {
 public:
  explicit CsvSplitter(CsvDialect dialect) : dialect_(dialect) {}

  // Splits the first row. Returns false if more text could belong to it, which with `ended` means
  // that it opens a quote that is never closed.
  bool split(std::string_view text, bool ended);
  CsvRow& row() { return row_; }

 private:
  const char* take_quoted(const char* at, const char* end);
  const char* find_closing_quote(const char* at, const char* end);
  [[nodiscard]] bool is_escape(const char* at) const;
  void remove_escapes();

  CsvDialect dialect_;
  CsvRow row_;
  bool has_escapes_ = false;
  std::string unescaped_;
};

}  // namespace sidekey
