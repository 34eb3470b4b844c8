#pragma once

#include "shared/codec/bytes.h"
#include "shared/sort/head_sort.h"
#include "shared/sort/sort_memory.h"

namespace sidekey {

// Entries in memory, to be sorted.
//
// A key is a head and a tail, and only heads are sorted. That is enough because the sort is
// stable, and it keeps row keys out of the sort: rows are scanned in their order.
class SortBuffer {
 public:
  explicit SortBuffer(size_t memory_bytes) : memory_(memory_bytes) {}

  // An empty buffer takes any entry, however small its memory.
  [[nodiscard]] bool has_room(std::string_view key, std::string_view value) const {
    const size_t size = sizeof(EntryHeader) + key.size() + value.size();
    return used_ + size + (count_ * sorting_bytes_each) <= memory_.budget() || count_ == 0;
  }

  // REQUIRES: has_room(); no head is a proper prefix of another; for one head, tails arrive in
  // order; the key is within its limit, and the value within read_row_bytes_max. `put` copies
  // them, and may be put_padded if they are padded.
  template <auto put = put_bytes>
  void add(std::string_view key, size_t head_size, std::string_view value) {
    const EntryHeader header{.value_size = static_cast<uint32_t>(value.size()),
                             .key_size = static_cast<uint16_t>(key.size()),
                             .head_size = static_cast<uint16_t>(head_size)};
    char* const entry = memory_.data() + used_;
    used_ += sizeof header + key.size() + value.size();
    ++count_;
    std::memcpy(entry, &header, sizeof header);
    put(put(entry + sizeof header, key), value);
  }

  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] size_t bytes() const { return used_; }
  void clear() { used_ = count_ = 0; }

  // The places of the entries, in order. They are valid until the next entry is added.
  std::span<const uint32_t> sort() {
    // The sort's room follows the entries, and so is the padding of the last one.
    const size_t aligned = ((used_ / sorting_bytes_each) + 1) * sorting_bytes_each;
    return sort_by_heads(memory_.data(), count_, memory_.data() + aligned);
  }
  [[nodiscard]] std::string_view key_at(uint32_t place) const {
    return {memory_.data() + place + sizeof(EntryHeader), header_at(place).key_size};
  }
  [[nodiscard]] std::string_view head_at(uint32_t place) const {
    return key_at(place).substr(0, header_at(place).head_size);
  }

  // Calls `take` with the key and value at each place. Both are padded (bytes.h).
  template <class Take>
  void gather(std::span<const uint32_t> places, Take take) const {
    const char* const entries = memory_.data();
    for (size_t i = 0; i < places.size(); ++i) {
      if (i + prefetch_distance < places.size()) {
        const char* ahead = entries + places[i + prefetch_distance];
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 56);
      }
      const auto header = load<EntryHeader>(entries + places[i]);
      const std::string_view key(entries + places[i] + sizeof header, header.key_size);
      take(key, std::string_view(key.end(), header.value_size));
    }
  }

 private:
  static constexpr size_t prefetch_distance = 24;

  [[nodiscard]] EntryHeader header_at(uint32_t place) const {
    return load<EntryHeader>(memory_.data() + place);
  }

  SortMemory memory_;
  size_t used_ = 0;
  size_t count_ = 0;
};

}  // namespace sidekey
