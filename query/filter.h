#pragma once

#include "shared/model/value_set.h"
#include "shared/table/column.h"

namespace sidekey {

// Checks a predicate on batches.
class Filter {
 public:
  // REQUIRES: `selection` has the predicate's columns.
  Filter(const Predicate& predicate, const Selection& selection);

  // A byte for each row of the batch, 1 where it matches. Valid until the next call.
  const std::vector<uint8_t>& matches(const Batch& batch);

 private:
  enum class Test : uint8_t { all, any, in_set, number_in_set, like, not_like };

  void match_children(const Batch& batch);
  void match_set(const Column& column);
  [[nodiscard]] bool matches_text(std::string_view text) const;

  Test test_ = Test::all;
  std::vector<Filter> children_;
  size_t position_ = 0;
  ValueSet set_;
  std::string pattern_;
  std::vector<uint8_t> matches_;
};

// SQL's LIKE: `%` is any text, and `_` is one character.
bool like(std::string_view text, std::string_view pattern);

}  // namespace sidekey
