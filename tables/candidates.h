// The rows that indexes nominate, as key ranges that AND and OR can combine.
#pragma once

#include <memory>

#include "shared/model/catalog.h"

namespace roaring {
class Roaring;
}  // namespace roaring

namespace sidekey {

struct Candidate {
  KeyRange range;  // Its end is never empty.
  // If set, only these of its rows, by their positions among those that `numbering` stands for.
  std::shared_ptr<const roaring::Roaring> rows;
  uint64_t numbering = 0;
};

// Ascending, and no two overlap.
using Candidates = std::vector<Candidate>;

// Rows are combined where both sides have the same zone. Elsewhere a range stands for all its rows.
Candidates intersect(const Candidates& a, const Candidates& b);
Candidates unite(const Candidates& a, const Candidates& b);

bool overlaps(const Candidates& candidates, const KeyRange& range);

}  // namespace sidekey
