// Sorts entries that lie one after another in memory, by the heads of their keys.
#pragma once

#include <cstdint>
#include <span>

namespace sidekey {

// Comes before each entry's key and value.
struct EntryHeader {
  uint32_t value_size;
  uint16_t key_size;
  uint16_t head_size;
};

constexpr size_t sorting_bytes_each = 16;

// Returns where each entry starts, in the order of the heads. Equal heads stay in their order.
//
// REQUIRES: no head is a proper prefix of another; 16 bytes are readable after the last entry; and
// `room`, which will hold the result, is aligned to 16 and has sorting_bytes_each for each entry.
std::span<const uint32_t> sort_by_heads(const char* entries, size_t count, char* room);

}  // namespace sidekey
