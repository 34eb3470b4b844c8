#include "tables/lake/file_bounds.h"

#include <algorithm>

#include "formats/columnar/columnar_file.h"
#include "shared/model/cell_codec.h"

namespace sidekey {
namespace {

ValueSet values_up_to_prefix(std::string_view low, std::string_view high) {
  Interval interval{.start = {.bytes = std::string(low)}};
  std::string end(high.substr(0, high.find_last_not_of('\xFF') + 1));
  if (!end.empty()) {
    ++end.back();
    interval.end = {.bytes = std::move(end)};
  }
  return interval.start < interval.end ? ValueSet{.intervals = {interval}} : ValueSet::present();
}

std::vector<Interval> in_both(const std::vector<Interval>& a, const std::vector<Interval>& b) {
  std::vector<Interval> common;
  for (const Interval& ours : a)
    for (const Interval& theirs : b)
      if (Interval both{.start = std::max(ours.start, theirs.start),
                        .end = std::min(ours.end, theirs.end)};
          both.start < both.end)
        common.push_back(std::move(both));
  return common;
}

}  // namespace

void FileBounds::add(size_t column, Fact fact, Form form, Cell first, Cell second) {
  append_varint(facts_, column);
  append_fixed(facts_, fact);
  append_cell(facts_, form, first);
  append_cell(facts_, form, second);
}

void FileBounds::add_none_missing(size_t column) { add(column, Fact::none_missing); }

void FileBounds::add_all_missing(size_t column) { add(column, Fact::all_missing); }

void FileBounds::add_range(size_t column, Type type, Cell low, Cell high) {
  add(column, Fact::range, form_of(type), low, high);
}

// The first bytes rule out most files, and a writer's own cut may have changed its last character.
void FileBounds::add_prefix_range(size_t column, std::string_view low, std::string_view high) {
  constexpr size_t bytes_kept = 32;
  add(column, Fact::prefix_range, Form::bytes, Cell::of(low.substr(0, bytes_kept)),
      Cell::of(high.substr(0, bytes_kept)));
}

void FileBounds::add_constant(size_t column, Type type, Cell cell) {
  add(column, cell.present ? Fact::none_missing : Fact::all_missing);
  if (cell.present) add_range(column, type, cell, cell);
}

void FileBounds::add_unit_range(size_t column, Type type, Wide low, Wide high) {
  const auto [min, max] = unit_range(type);
  std::string low_bytes;
  std::string high_bytes;
  add_range(column, type, cell_of_units(type, std::clamp(low, min, max), low_bytes),
            cell_of_units(type, std::clamp(high, min, max), high_bytes));
}

void FileBounds::add_bucket(size_t column, uint32_t buckets, uint32_t bucket) {
  add(column, Fact::bucket, Form::word, Cell::of(int64_t{buckets}), Cell::of(int64_t{bucket}));
}

ValueSet FileBounds::values(size_t column, Type type, const BucketTest& is_wanted) const {
  ValueSet values = ValueSet::everything();
  for (ByteReader in(facts_); !in.empty();) {
    const uint64_t about = in.varint();
    const auto fact = in.fixed<Fact>();
    const Form form = fact == Fact::bucket ? Form::word : form_of(type);
    const Cell first = read_cell(in, form);
    const Cell second = read_cell(in, form);
    if (about != column) continue;
    switch (fact) {
      case Fact::none_missing: values.missing = false; break;
      case Fact::all_missing: values.intervals.clear(); break;
      case Fact::range:
        values.intervals = in_both(values.intervals, values_between(type, first, second).intervals);
        break;
      case Fact::prefix_range:
        values.intervals =
            in_both(values.intervals, values_up_to_prefix(first.bytes, second.bytes).intervals);
        break;
      case Fact::bucket:
        if (!is_wanted(first.word, second.word)) return {};
    }
  }
  return values;
}

}  // namespace sidekey
