#include "indexes/ngram/gram_filter.h"

#include <algorithm>
#include <array>
#include <bit>

namespace sidekey {
namespace {

constexpr size_t word_bits = 64;
constexpr size_t words_max = size_t{1} << 20;  // 8 MiB.
// With so many bits for each hash, under half are set, even if no hash comes twice.
constexpr size_t starting_bits_per_hash = 4;

std::array<uint64_t, 2> bits_of(uint64_t hash, size_t filter_bits) {
  return {hash & (filter_bits - 1), (hash >> 32) & (filter_bits - 1)};
}

// Halves the filter, unless more than half of its bits would then be set.
bool fold(std::vector<uint64_t>& words) {
  const size_t half = words.size() / 2;
  size_t bits_set = 0;
  for (size_t i = 0; i < half; ++i) bits_set += std::popcount(words[i] | words[half + i]);
  if (half == 0 || bits_set > half * word_bits / 2) return false;
  for (size_t i = 0; i < half; ++i) words[i] |= words[half + i];
  words.resize(half);
  return true;
}

}  // namespace

void GramFilterBuilder::set_waiting_bits() {
  if (words_.empty()) {
    const bool more_may_come = waiting_.size() == waiting_max;
    const size_t words_needed = (waiting_.size() * starting_bits_per_hash / word_bits) + 1;
    words_.resize(more_may_come ? words_max : std::bit_ceil(words_needed));
  }
  for (const uint64_t hash : waiting_)
    for (const uint64_t bit : bits_of(hash, words_.size() * word_bits))
      words_[bit / word_bits] |= uint64_t{1} << (bit % word_bits);
  waiting_.clear();
}

std::string GramFilterBuilder::finish() {
  set_waiting_bits();
  while (fold(words_)) continue;
  static_assert(std::endian::native == std::endian::little);
  std::string filter(reinterpret_cast<const char*>(words_.data()),
                     words_.size() * sizeof(uint64_t));
  words_.clear();
  return filter;
}

bool filter_may_hold(std::string_view filter, uint64_t hash) {
  return std::ranges::all_of(bits_of(hash, filter.size() * 8), [&](uint64_t bit) {
    return ((static_cast<uint8_t>(filter[bit / 8]) >> (bit % 8)) & 1) != 0;
  });
}

}  // namespace sidekey
