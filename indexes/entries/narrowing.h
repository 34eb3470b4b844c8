#pragma once

#include "shared/expression/predicate.h"

namespace sidekey {

// The part of an index's entries that holds every row a predicate may match. It may hold others
// too.
struct Narrowing {
  std::vector<KeyRange> ranges;  // Ascending, and no two overlap.
  size_t equal_columns = 0;      // Leading columns that are pinned to listed values.
  bool ranged = false;           // Whether the column after those is bounded.

  [[nodiscard]] bool narrows() const { return equal_columns > 0 || ranged; }
};

// With `may_be_expired`, a cell that an entry has may be missing from its row by now.
Narrowing narrow(const IndexDef& index, const Predicate& predicate, bool may_be_expired);

// From the samples of the index's keys.
double estimate_entries(const Index& index, const Narrowing& narrowing);

}  // namespace sidekey
