#include "indexes/zones/value_keys.h"

#include <limits>

namespace sidekey {
namespace {

std::string bound(Form form, const Point& point, bool is_end) {
  if (point.word > std::numeric_limits<int64_t>::max()) return "\2";
  if (point.word < std::numeric_limits<int64_t>::min()) return "\1";
  std::string key;
  append_value_key(
      key, form,
      form == Form::word ? Cell::of(static_cast<int64_t>(point.word)) : Cell::of(point.bytes));
  // Texts before a long end may share its key.
  if (is_end && point.bytes.size() > value_key_text_max) key += '\0';
  return key;
}

}  // namespace

std::vector<KeyRange> value_key_ranges(Form form, const ValueSet& values) {
  std::vector<KeyRange> ranges;
  if (values.missing) ranges.push_back({.start = {'\0'}, .end = "\1"});
  for (const auto& [start, end] : values.intervals) {
    KeyRange range{.start = bound(form, start, false), .end = bound(form, end, true)};
    if (!ranges.empty() && range.start <= ranges.back().end)
      ranges.back().end = std::move(range.end);
    else if (range.start < range.end)
      ranges.push_back(std::move(range));
  }
  return ranges;
}

}  // namespace sidekey
