#include "shared/sort/radix_sort.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace sidekey {
namespace {

constexpr size_t insertion_sort_max = 24;
constexpr unsigned digit_bits_max = 11;
constexpr size_t prefetch_distance = 12;

// Items whose keys agree before `depth`. They move between the two arrays, a pass at a time.
struct Group {
  uint32_t start;
  uint32_t size;
  uint32_t depth;
  bool in_spare;
};

class RadixSort {
 public:
  RadixSort(const char* keys, SortItem* items, SortItem* spare)
      : keys_(keys), items_(items), spare_(spare) {}

  // Groups wait on the heap, because long keys would overflow the stack.
  void run(uint32_t size) {
    take({.start = 0, .size = size, .depth = 0, .in_spare = false});
    while (!waiting_.empty()) {
      const Group group = waiting_.back();
      waiting_.pop_back();
      split(group);
    }
  }

 private:
  [[nodiscard]] std::span<SortItem> items_of(const Group& group) const {
    return {(group.in_spare ? spare_ : items_) + group.start, group.size};
  }

  // Keys are prefix-free, so two that agree as far as one of them goes are equal.
  [[nodiscard]] bool less(const SortItem& a, const SortItem& b, size_t depth) const {
    uint64_t of_a = a.prefix;
    uint64_t of_b = b.prefix;
    while (of_a == of_b) {
      depth += sizeof of_a;
      if (a.size <= depth) return false;
      of_a = prefix_at(keys_, a, depth);
      of_b = prefix_at(keys_, b, depth);
    }
    return of_a < of_b;
  }

  void take(const Group& group) {
    if (group.size > insertion_sort_max) {
      waiting_.push_back(group);
      return;
    }
    SortItem* const sorted = items_ + group.start;
    SortItem* end = sorted;
    for (const SortItem item : items_of(group)) {
      SortItem* place = end++;
      for (; place != sorted && less(item, place[-1], group.depth); --place) *place = place[-1];
      *place = item;
    }
  }

  // Goes deeper until the prefixes differ, and returns in which bits; 0 if the keys are equal.
  uint64_t differing_bits(Group& group) const {
    const std::span<SortItem> items = items_of(group);
    while (true) {
      uint64_t differ = 0;
      for (const SortItem& item : items) differ |= item.prefix ^ items[0].prefix;
      if (differ != 0 || items[0].size <= group.depth + sizeof differ) return differ;
      group.depth += sizeof differ;
      for (size_t i = 0; i < items.size(); ++i) {
        if (i + prefetch_distance < items.size())
          __builtin_prefetch(keys_ + items[i + prefetch_distance].offset + group.depth);
        items[i].prefix = prefix_at(keys_, items[i], group.depth);
      }
    }
  }

  void split(Group group) {
    const uint64_t differ = differing_bits(group);
    const std::span<SortItem> items = items_of(group);
    if (differ == 0) {
      if (group.in_spare) std::ranges::copy(items, items_ + group.start);
      return;
    }
    const unsigned top = std::bit_width(differ);
    const unsigned bits =
        std::min({top, digit_bits_max, static_cast<unsigned>(std::bit_width(group.size))});
    const unsigned shift = top - bits;
    const size_t mask = (size_t{1} << bits) - 1;
    const std::span<uint32_t> places(places_.data(), mask + 1);

    std::ranges::fill(places, 0);
    for (const SortItem& item : items) ++places[(item.prefix >> shift) & mask];
    uint32_t start = group.start;
    for (uint32_t& place : places) start += std::exchange(place, start);
    SortItem* const target = group.in_spare ? items_ : spare_;
    for (const SortItem& item : items) target[places[(item.prefix >> shift) & mask]++] = item;

    start = group.start;
    for (const uint32_t end : places) {
      if (end != start)
        take({.start = start,
              .size = end - start,
              .depth = group.depth,
              .in_spare = !group.in_spare});
      start = end;
    }
  }

  const char* keys_;
  SortItem* items_;
  SortItem* spare_;
  std::vector<Group> waiting_;
  std::array<uint32_t, size_t{1} << digit_bits_max> places_{};
};

}  // namespace

void radix_sort(const char* keys, std::span<SortItem> items, std::span<SortItem> spare) {
  RadixSort(keys, items.data(), spare.data()).run(items.size());
}

}  // namespace sidekey
