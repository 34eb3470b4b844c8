#pragma once

#include "shared/base/scanner.h"
#include "shared/model/predicate.h"

namespace sidekey {

// The tests in one condition, counting each value of an IN list.
constexpr size_t condition_terms_max = 100'000;

// What SQL conditions and HBase filters share: terms joined by OR and the tighter AND, brackets,
// and the comparison operators.
class ConditionParser {
 public:
  virtual ~ConditionParser() = default;
  // Blank text matches every row.
  Predicate parse();

 protected:
  ConditionParser(const Table& table, std::string_view subject, std::string_view text)
      : table_(table), in_(subject, text) {}

  virtual Predicate term(size_t depth) = 0;
  // A term, or a condition in brackets.
  Predicate factor(size_t depth);
  std::optional<Comparison> accept_comparison();
  // Refuses one too many.
  void count_term();

  const Table& table_;
  Scanner in_;

 private:
  Predicate joined(Predicate::Kind kind, size_t depth);

  size_t terms_ = 0;
};

// Compares the row key, or with `prefix` its start, with a key as users write it.
Predicate compare_row_key(const Schema& schema, Comparison comparison, std::string_view text,
                          bool prefix);

}  // namespace sidekey
