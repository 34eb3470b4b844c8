#include "query/text_match.h"

#include <re2/re2.h>

#include <algorithm>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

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

TextMatch::TextMatch(const Predicate& leaf) : wanted_(leaf.kind == Predicate::Kind::matches) {
  if (leaf.pattern == Pattern::like) {
    like_ = leaf.literal.text;
    return;
  }
  RE2::Options options(RE2::Quiet);
  options.set_literal(leaf.pattern == Pattern::substring);
  options.set_case_sensitive(leaf.pattern != Pattern::substring);
  options.set_dot_nl(true);  // As in HBase.
  if (is_utf8(leaf.literal.text)) on_text_ = std::make_shared<RE2>(leaf.literal.text, options);
  options.set_encoding(RE2::Options::EncodingLatin1);
  on_bytes_ = std::make_shared<RE2>(leaf.literal.text, options);
  if (!on_text_) on_text_ = on_bytes_;
  if (!on_text_->ok())
    refuse("this is not a regular expression of RE2: {}", printable(on_text_->error()));
  if (!on_bytes_->ok()) on_bytes_ = on_text_;
}

bool TextMatch::holds_for(std::string_view text) const {
  if (!on_text_) return like(text, like_) == wanted_;
  return RE2::PartialMatch(text, is_utf8(text) ? *on_text_ : *on_bytes_) == wanted_;
}

}  // namespace sidekey
