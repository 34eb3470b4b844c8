// What SQL conditions and HBase filters share: terms joined by OR and the tighter AND, brackets,
// and the comparison operators.
#pragma once

#include "shared/base/error.h"
#include "shared/base/scanner.h"
#include "shared/expression/predicate.h"
#include "shared/model/limits.h"

namespace sidekey {

// The tests in one condition, counting each value of an IN list.
constexpr size_t condition_terms_max = 100'000;

std::optional<Comparison> accept_comparison(Scanner& in);

// A Node has `children`, and a `kind` that can be `all` or `any`.
template <class Node>
class ConditionGrammar {
 public:
  explicit ConditionGrammar(Scanner& in) : in_(in) {}
  virtual ~ConditionGrammar() = default;

  // Stops before the first word that is no part of the condition.
  Node condition() { return joined(Node::Kind::any, 0); }

  // Blank text matches every row.
  Node whole_text() {
    if (in_.at_end()) return {};
    Node node = condition();
    in_.expect_end("AND, OR");
    return node;
  }

 protected:
  virtual Node term(size_t depth) = 0;

  // A term, or a condition in brackets.
  Node factor(size_t depth) {
    if (depth > predicate_depth_max)
      in_.fail_here(fmt::format("conditions nest at most {} deep", predicate_depth_max));
    if (!in_.accept("(")) {
      count_term();
      return term(depth);
    }
    Node inner = joined(Node::Kind::any, depth + 1);
    in_.expect(")");
    return inner;
  }

  // Refuses one too many.
  void count_term() {
    if (++terms_ > condition_terms_max)
      refuse("a condition takes at most {} tests, counting each value of an IN list",
             condition_terms_max);
  }

  Scanner& in_;

 private:
  Node joined(Node::Kind kind, size_t depth) {
    const bool is_any = kind == Node::Kind::any;
    Node group{.kind = kind};
    for (bool more = true; more; more = in_.accept_keyword(is_any ? "OR" : "AND"))
      group.children.push_back(is_any ? joined(Node::Kind::all, depth) : factor(depth));
    return group.children.size() == 1 ? std::move(group.children[0]) : std::move(group);
  }

  size_t terms_ = 0;
};

}  // namespace sidekey
