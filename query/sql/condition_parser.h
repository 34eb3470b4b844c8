#pragma once

#include <span>

#include "query/sql/syntax.h"
#include "shared/base/scanner.h"

namespace sidekey {

// The values for a statement's `?` marks, in order.
class Parameters {
 public:
  explicit Parameters(std::span<const Literal> values) : values_(values) {}

  // Takes the `?` that is next in `in`.
  Literal take(Scanner& in);
  void require_all_taken() const;

 private:
  std::span<const Literal> values_;
  size_t taken_ = 0;
};

// Reads the condition that is next in a statement.
SqlCondition read_condition(Scanner& in, Parameters& parameters);

}  // namespace sidekey
