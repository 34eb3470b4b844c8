#pragma once

#include <string>
#include <vector>

#include "shared/model/catalog.h"

namespace sidekey {

enum class Comparison : uint8_t { equal, unequal, less, at_most, greater, at_least };

struct Literal {
  std::string text;
  bool number = false;  // Written without quotes.
};

// A condition on a row. It has no NOT: negation is pushed into the leaves, none of which but
// is_null holds for a missing cell. That gives SQL's three-valued results with two values.
struct Predicate {
  enum class Kind : uint8_t { all, any, compare, like, not_like, is_null, not_null };

  Kind kind = Kind::all;  // With no children, `all` holds for every row.
  std::vector<Predicate> children;
  ColumnDef column;
  Comparison comparison = Comparison::equal;
  Literal literal;

  [[nodiscard]] bool is_leaf() const { return kind != Kind::all && kind != Kind::any; }
};

// Holds where `predicate` is false in SQL, and not where it is unknown.
Predicate negate(Predicate predicate);

void select_columns_of(const Predicate& predicate, Selection& selection);

}  // namespace sidekey
