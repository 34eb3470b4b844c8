#include "shared/sort/sample.h"

#include <algorithm>

namespace sidekey {

uint64_t total_weight(const std::vector<Sample>& samples) {
  uint64_t weight = 0;
  for (const Sample& sample : samples) weight += sample.weight;
  return weight;
}

void thin_samples(std::vector<Sample>& samples, size_t count) {
  std::ranges::stable_sort(samples, {}, &Sample::key);
  const uint64_t weight_each = (total_weight(samples) / count) + 1;
  std::vector<Sample> kept;
  uint64_t weight_before = 0;
  for (Sample& sample : samples) {
    if (weight_before >= kept.size() * weight_each) kept.push_back({.key = std::move(sample.key)});
    kept.back().weight += sample.weight;
    weight_before += sample.weight;
  }
  samples = std::move(kept);
}

}  // namespace sidekey
