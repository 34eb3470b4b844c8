#include "formats/text/csv_splitter.h"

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
  has_escapes_ = false;
  const char* at = text.data();
  for (;; ++at) {
    while (padded && *at == ' ') ++at;
    if (*at == '"' && quoting != Quoting::none) {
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
  if (has_escapes_) remove_escapes();
  return true;
}

const char* CsvSplitter::find_closing_quote(const char* at, const char* end) {
  if (dialect_.quoting == Quoting::backslash) {
    for (; at < end && *at != '"'; at += is_escape(at) ? 2 : 1) has_escapes_ |= is_escape(at);
    return at < end ? at : nullptr;
  }
  for (;; at += 2) {
    at = static_cast<const char*>(std::memchr(at, '"', end - at));
    if (at == nullptr || at[1] != '"') return at;
    has_escapes_ = true;
  }
}

// Inside quotes: whether it only guards the next character.
bool CsvSplitter::is_escape(const char* at) const {
  return dialect_.quoting == Quoting::backslash ? at[0] == '\\' && (at[1] == '"' || at[1] == '\\')
                                                : at[0] == '"';
}

// Returns the field's end, or null if its quote stays open.
const char* CsvSplitter::take_quoted(const char* at, const char* end) {
  const char* close = find_closing_quote(at + 1, end);
  if (close == nullptr) return nullptr;
  row_.lines += count_line_ends(at, close);
  const auto column = static_cast<uint32_t>(row_.width);
  if (column <= columns_max)
    row_.fields.emplace_back(std::string_view(at + 1, close), column, FieldKind::quoted);
  const char* field_end = find_field_end(close + 1, dialect_.delimiter);
  if (field_end != close + 1 && !row_.stray && !trimmed({close + 1, field_end}).empty())
    row_.stray = Field{.text = {at, field_end}, .column = column};
  return field_end;
}

void CsvSplitter::remove_escapes() {
  unescaped_.resize(row_.size);
  char* out = unescaped_.data();
  for (Field& field : row_.fields) {
    if (field.kind != FieldKind::quoted) continue;
    const char* start = out;
    for (const char* at = field.text.begin(); at < field.text.end(); ++at) {
      if (is_escape(at)) ++at;
      *out++ = *at;
    }
    field.text = {start, out};
  }
}

}  // namespace sidekey
