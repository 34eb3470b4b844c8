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

std::vector<KeyRange> even_ranges(std::vector<Sample> samples, uint64_t count) {
  thin_samples(samples, count);
  std::vector<std::string> cuts;
  for (size_t i = 1; i < samples.size(); ++i) cuts.push_back(std::move(samples[i].key));
  return ranges_between(cuts);
}

std::vector<Sample> pick_samples(std::vector<Sample> samples, size_t count, uint64_t seed) {
  std::ranges::sort(samples, {}, &Sample::key);
  const uint64_t weight_each = std::max<uint64_t>(1, total_weight(samples) / count);
  std::vector<Sample> picked;
  uint64_t next_pick = seed % weight_each;
  uint64_t weight_so_far = 0;
  for (const Sample& sample : samples)
    for (weight_so_far += sample.weight; next_pick < weight_so_far; next_pick += weight_each)
      picked.push_back({.key = sample.key, .weight = weight_each});
  return picked;
}

}  // namespace sidekey
