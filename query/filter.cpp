#include "query/filter.h"

#include <algorithm>

#include "shared/base/text.h"

namespace sidekey {
namespace {

using Kind = Predicate::Kind;

const Predicate* first_leaf(const Predicate& predicate) {
  if (predicate.is_leaf()) return &predicate;
  return predicate.children.empty() ? nullptr : first_leaf(predicate.children[0]);
}

// Whether one ValueSet can stand for the predicate, as it can for IN and BETWEEN.
bool is_one_set(const Predicate& predicate, const Predicate& first) {
  if (!predicate.is_leaf())
    return std::ranges::all_of(predicate.children,
                               [&](const Predicate& child) { return is_one_set(child, first); });
  return predicate.kind != Kind::like && predicate.kind != Kind::not_like &&
         predicate.column == first.column &&
         compares_text_as_number(predicate) == compares_text_as_number(first);
}

size_t step_over_character(std::string_view text, size_t position) {
  return position + std::max<size_t>(1, character_length(text.substr(position)));
}

}  // namespace

bool like(std::string_view text, std::string_view pattern) {
  // Only the latest % is ever given more text, which keeps the cost to text times pattern.
  size_t in_text = 0;
  size_t in_pattern = 0;
  size_t after_percent = std::string_view::npos;
  size_t percent_end = 0;
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    if (more && pattern[in_pattern] == '%') {
      after_percent = ++in_pattern;
      percent_end = in_text;
    } else if (more && (pattern[in_pattern] == '_' || pattern[in_pattern] == text[in_text])) {
      in_text = pattern[in_pattern++] == '_' ? step_over_character(text, in_text) : in_text + 1;
    } else if (after_percent != std::string_view::npos) {
      in_pattern = after_percent;
      in_text = percent_end = step_over_character(text, percent_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', in_pattern) == std::string_view::npos;
}

Filter::Filter(const Predicate& predicate, const Selection& selection) {
  const Predicate* leaf = first_leaf(predicate);
  if (leaf != nullptr)
    position_ = std::ranges::find(selection.columns, leaf->column) - selection.columns.begin();
  if (leaf != nullptr && is_one_set(predicate, *leaf)) {
    test_ = compares_text_as_number(*leaf) ? Test::number_in_set : Test::in_set;
    set_ = combine_leaves(predicate, accepted_values);
  } else if (predicate.is_leaf()) {
    test_ = predicate.kind == Kind::like ? Test::like : Test::not_like;
    pattern_ = predicate.literal.text;
  } else {
    test_ = predicate.kind == Kind::all ? Test::all : Test::any;
    for (const Predicate& child : predicate.children) children_.emplace_back(child, selection);
  }
}

const std::vector<uint8_t>& Filter::matches(const Batch& batch) {
  matches_.assign(batch.size(), test_ == Test::all ? 1 : 0);
  if (test_ == Test::all || test_ == Test::any) {
    match_children(batch);
  } else if (test_ == Test::in_set) {
    match_set(batch.columns[position_]);
  } else {
    const Column& column = batch.columns[position_];
    for (size_t row = 0; row < matches_.size(); ++row)
      if (column.present[row] != 0 && matches_text(column.text(row))) matches_[row] = 1;
  }
  return matches_;
}

void Filter::match_children(const Batch& batch) {
  for (Filter& child : children_) {
    if (test_ == Test::all)
      std::ranges::transform(matches_, child.matches(batch), matches_.begin(), std::bit_and());
    else
      std::ranges::transform(matches_, child.matches(batch), matches_.begin(), std::bit_or());
  }
}

void Filter::match_set(const Column& column) {
  if (column.form == Form::bytes || set_.intervals.size() != 1 || set_.missing) {
    for (size_t row = 0; row < matches_.size(); ++row)
      matches_[row] = set_.contains(column.form, column.cell(row)) ? 1 : 0;
    return;
  }
  // One range of words is the usual case, and needs one comparison a row.
  const Wide first =
      std::max<Wide>(set_.intervals[0].start.word, std::numeric_limits<int64_t>::min());
  const Wide last =
      std::min<Wide>(set_.intervals[0].end.word - 1, std::numeric_limits<int64_t>::max());
  if (first > last) return;
  std::ranges::transform(
      column.words, column.present, matches_.begin(),
      [start = static_cast<uint64_t>(first), width = static_cast<uint64_t>(last - first)](
          uint64_t word, uint8_t present) { return word - start <= width ? present : 0; });
}

bool Filter::matches_text(std::string_view text) const {
  if (test_ != Test::number_in_set) return like(text, pattern_) == (test_ == Test::like);
  const auto number = Number::parse(text);
  return number && set_.contains(Form::bytes, Cell::of(number->ordered()));
}

}  // namespace sidekey
