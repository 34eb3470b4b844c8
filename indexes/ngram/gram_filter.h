// A Bloom filter whose size is a power of two, with two bits for each hash. Halving such a filter
// is an OR of its halves. So it can start large and be folded to fit, and the distinct hashes, of
// which a zone of long texts has very many, need never be counted. Stored: see docs/formats.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sidekey {

// SplitMix64's last step.
inline uint64_t mix_bits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// The same hashes in the same order give the same filter.
class GramFilterBuilder {
 public:
  void add(uint64_t hash) {
    waiting_.push_back(hash);
    if (waiting_.size() == waiting_max) set_waiting_bits();
  }

  // Returns the filter's bytes, and starts a new one.
  std::string finish();

 private:
  // The first hashes wait, so that a small zone need not pay for the largest filter.
  static constexpr size_t waiting_max = size_t{1} << 19;

  void set_waiting_bits();

  std::vector<uint64_t> waiting_;
  std::vector<uint64_t> words_;
};

// REQUIRES: the filter's size is a power of two.
bool filter_may_hold(std::string_view filter, uint64_t hash);

}  // namespace sidekey
