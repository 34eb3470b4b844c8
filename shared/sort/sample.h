// Keys that stand for runs of sorted entries, by which work is shared out evenly.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sidekey {

// What an entry costs to merge and write, beside its bytes.
constexpr size_t entry_weight = 48;

struct Sample {
  std::string key;      // Perhaps only its start.
  uint64_t weight = 0;  // The work of the entries that it stands for.
};

uint64_t total_weight(const std::vector<Sample>& samples);

// Sorts the samples, and joins neighbours until about `count` are left.
void thin_samples(std::vector<Sample>& samples, size_t count);

}  // namespace sidekey
