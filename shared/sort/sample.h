// Keys that stand for runs of sorted entries, by which work is shared out evenly.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/model/catalog.h"

namespace sidekey {

// What an entry costs to merge and write, beside its bytes.
constexpr size_t entry_weight = 48;

struct Sample {
  std::string key;      // Perhaps only its start.
  uint64_t weight = 0;  // The work of the entries that it stands for.
};

uint64_t total_weight(const std::vector<Sample>& samples);

// Sorts the samples, and joins neighbours until about `count` are left. Each then has the least key
// of those that it stands for, which suits cuts.
void thin_samples(std::vector<Sample>& samples, size_t count);

// Cuts all keys into about `count` ranges of equal weight.
std::vector<KeyRange> even_ranges(std::vector<Sample> samples, uint64_t count);

// `count` of the samples, at even steps of weight from a place that `seed` chooses. Unlike thinned
// ones, those of many tasks can be put together without leaning toward small keys.
std::vector<Sample> pick_samples(std::vector<Sample> samples, size_t count, uint64_t seed);

}  // namespace sidekey
