#include "tables/candidates.h"

#include <algorithm>
#include <roaring/roaring.hh>

namespace sidekey {
namespace {

bool number_rows_alike(const Candidate& a, const Candidate& b) {
  return a.rows && b.rows && a.range == b.range && a.numbering == b.numbering;
}

}  // namespace

Candidates intersect(const Candidates& a, const Candidates& b) {
  Candidates common;
  for (auto ours = a.begin(), theirs = b.begin(); ours != a.end() && theirs != b.end();) {
    Candidate both{.range = {.start = std::max(ours->range.start, theirs->range.start),
                             .end = std::min(ours->range.end, theirs->range.end)}};
    for (const auto side : {ours, theirs})
      if (side->rows && side->range == both.range) both = *side;
    if (number_rows_alike(*ours, *theirs))
      both.rows = std::make_shared<roaring::Roaring>(*ours->rows & *theirs->rows);
    if (both.range.start < both.range.end && (!both.rows || !both.rows->isEmpty()))
      common.push_back(std::move(both));
    ++(ours->range.end <= theirs->range.end ? ours : theirs);
  }
  return common;
}

Candidates unite(const Candidates& a, const Candidates& b) {
  Candidates merged;
  merged.reserve(a.size() + b.size());
  std::ranges::merge(a, b, std::back_inserter(merged), [](const Candidate& x, const Candidate& y) {
    return x.range.start < y.range.start;
  });
  Candidates united;
  for (Candidate& next : merged) {
    if (united.empty() || united.back().range.end <= next.range.start) {
      united.push_back(std::move(next));
      continue;
    }
    Candidate& last = united.back();
    last.rows = number_rows_alike(last, next)
                    ? std::make_shared<roaring::Roaring>(*last.rows | *next.rows)
                    : nullptr;
    last.range.end = std::max(last.range.end, next.range.end);
  }
  return united;
}

bool overlaps(const Candidates& candidates, const KeyRange& range) {
  const auto first = std::ranges::partition_point(
      candidates, [&](const Candidate& each) { return each.range.end <= range.start; });
  return first != candidates.end() && !range.ends_before(first->range.start);
}

}  // namespace sidekey
