#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "shared/codec/bytes.h"

namespace sidekey {

// Stands for a key that lies in a separate buffer.
struct SortItem {
  uint64_t prefix;  // 8 bytes of the key, from the depth that the sort has reached.
  uint32_t offset;
  uint32_t size;
};

// REQUIRES: 8 bytes are readable after the key's end.
inline uint64_t prefix_at(const char* keys, const SortItem& item, size_t depth) {
  const uint64_t bytes = std::byteswap(load<uint64_t>(keys + item.offset + depth));
  const size_t left = item.size - depth;
  return left >= sizeof bytes ? bytes : bytes & ~(~uint64_t{0} >> (8 * left));
}

// A stable most-significant-digit radix sort.
// REQUIRES: no key is a proper prefix of another; `prefix` is set for depth 0; `spare` is as large
// as `items`.
void radix_sort(const char* keys, std::span<SortItem> items, std::span<SortItem> spare);

}  // namespace sidekey
