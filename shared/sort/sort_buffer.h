#pragma once

#include "shared/sort/radix_sort.h"

namespace sidekey {

// Entries in memory, to be sorted.
//
// A key is a head and a tail, and only heads are sorted. That is enough because the sort is
// stable, and it keeps row keys out of the sort: rows are scanned in their order.
class SortBuffer {
 public:
  explicit SortBuffer(size_t memory_bytes);
  SortBuffer(const SortBuffer&) = delete;
  SortBuffer& operator=(const SortBuffer&) = delete;
  ~SortBuffer();

  // An empty buffer takes any entry, however small its memory.
  [[nodiscard]] bool has_room(std::string_view key, std::string_view value) const {
    const size_t size = sizeof(Header) + key.size() + value.size();
    return used_ + size + (count_ * sorting_bytes_each) <= memory_bytes_ || count_ == 0;
  }

  // REQUIRES: has_room(); no head is a proper prefix of another; for one head, tails arrive in
  // order; the key is within its limit, and the value within read_row_bytes_max.
  void add(std::string_view key, size_t head_size, std::string_view value) {
    const Header header{.value_size = static_cast<uint32_t>(value.size()),
                        .key_size = static_cast<uint16_t>(key.size()),
                        .head_size = static_cast<uint16_t>(head_size)};
    std::memcpy(memory_ + used_, &header, sizeof header);
    used_ = put_bytes(put_bytes(memory_ + used_ + sizeof header, key), value) - memory_;
    ++count_;
  }

  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] size_t bytes() const { return used_; }
  void clear() { used_ = count_ = 0; }

  // An item's size is its head's. The items are valid until the next entry is added.
  std::span<const SortItem> sort();
  [[nodiscard]] std::string_view key_of(const SortItem& item) const {
    return {memory_ + item.offset, header_of(item).key_size};
  }

  // Calls `take` with each item's key and value.
  template <class Take>
  void gather(std::span<const SortItem> sorted, Take take) const {
    for (size_t i = 0; i < sorted.size(); ++i) {
      if (i + prefetch_distance < sorted.size()) {
        const char* ahead = memory_ + sorted[i + prefetch_distance].offset;
        __builtin_prefetch(ahead - sizeof(Header));
        __builtin_prefetch(ahead + 40);
      }
      const std::string_view key = key_of(sorted[i]);
      take(key, std::string_view(key.end(), header_of(sorted[i]).value_size));
    }
  }

 private:
  // Entries lie one after another as a header, a key and a value.
  struct Header {
    uint32_t value_size;
    uint16_t key_size;
    uint16_t head_size;
  };
  static constexpr size_t sorting_bytes_each = 2 * sizeof(SortItem);
  static constexpr size_t prefetch_distance = 16;

  [[nodiscard]] Header header_of(const SortItem& item) const {
    return load<Header>(memory_ + item.offset - sizeof(Header));
  }

  size_t memory_bytes_;
  size_t mapped_bytes_;
  char* memory_;
  size_t used_ = 0;
  size_t count_ = 0;
};

}  // namespace sidekey
