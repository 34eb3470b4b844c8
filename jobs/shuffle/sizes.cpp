#include "jobs/shuffle/sizes.h"

#include <algorithm>
#include <cmath>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr uint64_t shares_per_slot = 6;
constexpr uint64_t share_weight_min = 4 * mebibyte;
constexpr uint64_t share_weight_max = 512 * mebibyte;

constexpr uint64_t merges_per_slot = 2;
constexpr uint64_t merge_bytes_min = 2 * mebibyte;
constexpr uint64_t merge_bytes_max = 256 * mebibyte;

// Shares are made fewer to keep slices this large, except that this many slices are always allowed.
constexpr uint64_t slice_bytes_min = 256 * kibibyte;
constexpr uint64_t slices_always_allowed = 192;
// Another pass over the entries is better than having under a third of the shares that were wanted,
// unless the runs are so few that merging would gain little.
constexpr uint64_t shares_lost_ratio_max = 3;
constexpr uint64_t few_runs = 16;

uint64_t rounded_count(uint64_t total, uint64_t each) {
  return std::max<uint64_t>(1, (total + (each / 2)) / each);
}

}  // namespace

StreamSizes::StreamSizes(Volume stream, Volume all, uint64_t slots, uint64_t fan_in)
    : bytes_(stream.bytes),
      fan_in_(fan_in),
      shares_wanted_(rounded_count(stream.weight, std::clamp(all.weight / (slots * shares_per_slot),
                                                             share_weight_min, share_weight_max))),
      merge_bytes_(
          std::clamp(all.bytes / (slots * merges_per_slot), merge_bytes_min, merge_bytes_max)) {}

uint64_t StreamSizes::shares(uint64_t runs) const {
  const uint64_t slices = std::max(bytes_ / slice_bytes_min, slices_always_allowed);
  return std::clamp<uint64_t>(slices / std::max<uint64_t>(runs, 1), 1, shares_wanted_);
}

bool StreamSizes::needs_merge(uint64_t runs) const {
  return runs > fan_in_ ||
         (runs > few_runs && shares(runs) * shares_lost_ratio_max < shares_wanted_);
}

// The passes are as few as the fan-in allows, and share it out evenly.
uint64_t StreamSizes::group_runs(uint64_t runs) const {
  double passes = 2;
  for (uint64_t reach = fan_in_ * fan_in_; reach < runs; reach *= fan_in_) ++passes;
  const double each = std::ceil(std::pow(static_cast<double>(runs), 1 / passes));
  return std::clamp<uint64_t>(static_cast<uint64_t>(each), 2, fan_in_);
}

uint64_t StreamSizes::group_tasks(uint64_t bytes) const {
  return rounded_count(bytes, merge_bytes_);
}

}  // namespace sidekey
