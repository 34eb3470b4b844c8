#pragma once

#include <string>
#include <vector>

#include "shared/model/catalog.h"

namespace sidekey {

enum class Comparison : uint8_t { equal, unequal, less, at_most, greater, at_least };

struct Literal {
  std::string text;
  // What it was written as: STRING for plain quotes, and DECIMAL for any number.
  TypeKind kind = TypeKind::string;
  bool prefix = false;  // Only as much of a cell as the text has is compared.
};

enum class Pattern : uint8_t {
  like,
  substring,  // In any letter case.
  regex,      // Anywhere in the cell.
};

// A condition on a row. It has no NOT: negation is pushed into the leaves, none of which but
// is_null holds for a missing cell. That gives SQL's three-valued results with two values.
struct Predicate {
  enum class Kind : uint8_t { all, any, compare, matches, mismatches, is_null, not_null };

  Kind kind = Kind::all;  // With no children, `all` holds for every row.
  std::vector<Predicate> children;
  ColumnDef column;
  Comparison comparison = Comparison::equal;
  Literal literal;
  Pattern pattern = Pattern::like;

  [[nodiscard]] bool is_leaf() const { return kind != Kind::all && kind != Kind::any; }
};

// Holds where `predicate` is false in SQL, and not where it is unknown.
Predicate negate(Predicate predicate);

// Whether it has leaves, and each holds only for a cell that is there, or for the row key.
bool needs_a_cell(const Predicate& predicate);

// The row key is no column, and needs no selecting.
void select_columns_of(const Predicate& predicate, Selection& selection);

}  // namespace sidekey
