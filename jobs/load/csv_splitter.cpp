#include "jobs/load/csv_splitter.h"

#include <algorithm>
#include <cstring>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

size_t count_line_ends(const char* at, const char* end) {
  size_t count = 0;
  for (at = find_field_end(at, '\n'); at < end; at = find_field_end(past_line_end(at), '\n'))
    ++count;
  return count;
}

}  // namespace

bool CsvSplitter::split(std::string_view text, bool ended) {
  const char* const end = text.data() + text.size();
  const auto [delimiter, quoting, padded] = dialect_;
  row_.fields.clear();
  row_.width = 0;
  row_.lines = 1;
  row_.stray.reset();
  has_doubled_quotes_ = false;
  const char* at = text.data();
  for (;; ++at) {
    while (padded && *at == ' ') ++at;
    if (*at == '"' && quoting) {
      at = take_quoted(at, end);
      if (at == nullptr) return false;
    } else {
      const char* start = at;
      at = find_field_end(at, delimiter);
      if (at != start && row_.width <= columns_max) {
        Field& field = row_.fields.emplace_back();
        field.text = {start, at};
        field.column = row_.width;
      }
    }
    ++row_.width;
    if (*at != delimiter) break;
  }
  const char* next = past_line_end(at);
  if (next >= end && !ended) return false;
  row_.text = {text.begin(), at};
  row_.size = std::min(next, end) - text.data();
  if (has_doubled_quotes_) undouble_quotes();
  return true;
}

// Returns the field's end, or null if its quote stays open.
const char* CsvSplitter::take_quoted(const char* at, const char* end) {
  const char* close = at + 1;
  for (;; close += 2) {
    close = static_cast<const char*>(std::memchr(close, '"', end - close));
    if (close == nullptr) return nullptr;
    if (close[1] != '"') break;
    has_doubled_quotes_ = true;
  }
  row_.lines += count_line_ends(at, close);
  const auto column = static_cast<uint32_t>(row_.width);
  if (column <= columns_max)
    row_.fields.emplace_back(std::string_view(at + 1, close), column, FieldKind::quoted);
  const char* field_end = find_field_end(close + 1, dialect_.delimiter);
  if (field_end != close + 1 && !row_.stray && !trimmed({close + 1, field_end}).empty())
    row_.stray = Field{.text = {at, field_end}, .column = column};
  return field_end;
}

void CsvSplitter::undouble_quotes() {
  undoubled_.resize(row_.size);
  char* out = undoubled_.data();
  for (Field& field : row_.fields) {
    if (field.kind != FieldKind::quoted) continue;
    const char* start = out;
    for (size_t i = 0; i < field.text.size(); i += field.text[i] == '"' ? 2 : 1)
      *out++ = field.text[i];
    field.text = {start, out};
  }
}

}  // namespace sidekey
