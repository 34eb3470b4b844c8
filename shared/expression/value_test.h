#pragma once

#include <functional>
#include <optional>

#include "shared/expression/value_set.h"

namespace sidekey {

// A predicate as sets of values, one for each column that a branch tests. It holds wherever the
// predicate does, and perhaps elsewhere, so what it rules out need not be read.
struct ValueTest {
  enum class Kind : uint8_t { all, any, values };

  Kind kind = Kind::all;  // With no children, `all` rules out nothing.
  std::vector<ValueTest> children;
  ColumnDef column;
  ValueSet values;
  Predicate condition;  // What `values` came from, for tests that no set of values expresses.
};

ValueTest value_test(const Predicate& predicate);

// The values that a column has in every row for which the test holds.
ValueSet values_required(const ValueTest& test, const std::string& column);

// Whether it may hold for a row whose cells are within `bounds`.
bool may_hold(const ValueTest& test, const std::function<ValueSet(const ColumnDef&)>& bounds);

// The set's cells one by one, unless they are many. They point into the set, and have only their
// compared_bytes.
std::optional<std::vector<Cell>> listed_cells(Type type, const ValueSet& values);

}  // namespace sidekey
