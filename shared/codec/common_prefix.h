#pragma once

#include <algorithm>

#include "shared/codec/bytes.h"

namespace sidekey {

// How many bytes `a` and `b` share at their start, given that they share `known`.
inline size_t common_prefix(std::string_view a, std::string_view b, size_t known = 0) {
  const size_t size = std::min(a.size(), b.size());
  for (; known + sizeof(uint64_t) <= size; known += sizeof(uint64_t))
    if (const uint64_t differ = load<uint64_t>(&a[known]) ^ load<uint64_t>(&b[known]); differ != 0)
      return known + (std::countr_zero(differ) / 8);
  while (known < size && a[known] == b[known]) ++known;
  return known;
}

// The same, with no loop over the last few bytes. REQUIRES: both are padded (bytes.h).
inline size_t common_prefix_of_padded(std::string_view a, std::string_view b, size_t known = 0) {
  const size_t size = std::min(a.size(), b.size());
  for (; known < size; known += sizeof(uint64_t))
    if (const uint64_t differ = load<uint64_t>(&a[known]) ^ load<uint64_t>(&b[known]); differ != 0)
      return std::min(size, known + (std::countr_zero(differ) / 8));
  return size;
}

}  // namespace sidekey
