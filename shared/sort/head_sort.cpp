// Each entry becomes one integer: some bytes of its head, above its offset. Highway sorts integers
// with the processor's widest vectors, and the offset makes that stable. Entries that tie are
// sorted again by their next bytes.
#include "shared/sort/head_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <vector>

#include "shared/codec/bytes.h"

namespace sidekey {
namespace {

// 12 bytes of a head, and then a 32-bit offset.
using SortItem = hwy::uint128_t;
constexpr size_t item_head_bytes = 12;
constexpr size_t insertion_sort_max = 8;
constexpr size_t items_prefetched = 24;

constexpr auto ones_then_zeros = [] {
  std::array<char, item_head_bytes + sizeof(SortItem)> bytes{};
  std::fill_n(bytes.begin(), item_head_bytes, '\xFF');
  return bytes;
}();

uint32_t offset_in(const SortItem& item) { return static_cast<uint32_t>(item.lo); }

bool items_tie(const SortItem& a, const SortItem& b) {
  return ((a.hi ^ b.hi) | ((a.lo ^ b.lo) >> 32)) == 0;
}

size_t head_size_at(const char* entry) { return load<EntryHeader>(entry).head_size; }

// REQUIRES: the head has at least `depth` bytes.
[[gnu::always_inline]] inline SortItem item_at(const char* entries, uint32_t offset, size_t depth) {
  const char* bytes = entries + offset + sizeof(EntryHeader) + depth;
  const size_t size = std::min(head_size_at(entries + offset) - depth, item_head_bytes);
  // Loading from here gives `size` bytes of ones, and then zeros.
  const char* mask = ones_then_zeros.data() + item_head_bytes - size;
  const auto word_at = [&](size_t at) {
    return std::byteswap(load<uint64_t>(bytes + at) & load<uint64_t>(mask + at));
  };
  return {.lo = word_at(sizeof(uint64_t)) | offset, .hi = word_at(0)};
}

void sort_items(std::span<SortItem> items) {
  if (items.size() > insertion_sort_max) {
    // Rows that share one value, or arrive in the index's order, are sorted already.
    if (!std::ranges::is_sorted(items, std::less()))
      hwy::VQSort(items.data(), items.size(), hwy::SortAscending());
    return;
  }
  for (size_t i = 1; i < items.size(); ++i) {
    const SortItem item = items[i];
    size_t place = i;
    for (; place > 0 && item < items[place - 1]; --place) items[place] = items[place - 1];
    items[place] = item;
  }
}

struct Tie {
  uint32_t start;
  uint32_t end;
};

void find_ties(std::span<const SortItem> items, Tie within, std::vector<Tie>& ties) {
  for (uint32_t start = within.start, end = 0; start < within.end; start = end) {
    for (end = start + 1; end < within.end && items_tie(items[start], items[end]);) ++end;
    if (end - start > 1) ties.push_back({.start = start, .end = end});
  }
}

// Sorts each tie by the bytes from `depth` on, and returns the ties that are left.
std::vector<Tie> break_ties(const char* entries, std::span<SortItem> items,
                            std::span<const Tie> ties, size_t depth) {
  // Most ties are short, so the prefetching runs ahead across them.
  auto tie_ahead = ties.begin();
  uint32_t item_ahead = tie_ahead->start;
  const auto prefetch_next = [&] {
    if (tie_ahead == ties.end()) return;
    const char* entry = entries + offset_in(items[item_ahead]);
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + sizeof(EntryHeader) + depth + item_head_bytes);
    ++item_ahead;
    if (item_ahead < tie_ahead->end) return;
    ++tie_ahead;
    if (tie_ahead != ties.end()) item_ahead = tie_ahead->start;
  };
  for (size_t i = 0; i < items_prefetched; ++i) prefetch_next();

  std::vector<Tie> left;
  for (const Tie tie : ties) {
    const std::span<SortItem> tied = items.subspan(tie.start, tie.end - tie.start);
    // No head is a prefix of another, so if one ends here, they are all equal.
    const bool goes_on = head_size_at(entries + offset_in(tied[0])) > depth;
    for (SortItem& item : tied) {
      prefetch_next();
      if (goes_on) item = item_at(entries, offset_in(item), depth);
    }
    if (!goes_on) continue;
    sort_items(tied);
    find_ties(items, tie, left);
  }
  return left;
}

void sort_wide(const char* entries, std::span<SortItem> items, size_t head_size_max) {
  sort_items(items);
  std::vector<Tie> ties;
  if (head_size_max > item_head_bytes)
    find_ties(items, {.start = 0, .end = static_cast<uint32_t>(items.size())}, ties);
  for (size_t depth = item_head_bytes; !ties.empty() && depth < head_size_max;
       depth += item_head_bytes)
    ties = break_ties(entries, items, ties, depth);
}

// Heads of numbers and dates differ in few bits. If those fit into 64 with the offset, the sort has
// half as much to move, and is three times as fast.
class NarrowForm {
 public:
  // `differing` has the bits in which any two heads differ.
  NarrowForm(uint64_t differing, unsigned offset_bits) : bits_(offset_bits) {
    // A field is a run of bytes that differ, less the bits that never do at its top.
    for (unsigned low = 0; low < 64; low += 8) {
      if (((differing >> low) & 0xFF) == 0) continue;
      unsigned top = low;
      while (top < 56 && ((differing >> top) & 0x80) != 0 && ((differing >> (top + 8)) & 0xFF) != 0)
        top += 8;
      const unsigned width = top - low + std::bit_width((differing >> top) & 0xFF);
      fields_.push_back({.from = low, .to = bits_, .mask = ~uint64_t{0} >> (64 - width)});
      bits_ += width;
      low = top;
    }
  }

  [[nodiscard]] bool fits() const { return bits_ <= 64; }

  [[nodiscard]] uint64_t of(const SortItem& item) const {
    uint64_t word = offset_in(item);
    for (const Field& field : fields_) word |= ((item.hi >> field.from) & field.mask) << field.to;
    return word;
  }

 private:
  struct Field {
    unsigned from;
    unsigned to;
    uint64_t mask;
  };

  unsigned bits_;
  std::vector<Field> fields_;
};

// Each result is smaller than the item that it comes from, so it overwrites none that is unread.
template <class To, class From, class Convert>
std::span<To> shrink_in_place(std::span<From> items, Convert convert) {
  char* const room = reinterpret_cast<char*>(items.data());
  for (size_t i = 0; i < items.size(); ++i) {
    const To result = convert(load<From>(room + (i * sizeof(From))));
    std::memcpy(room + (i * sizeof(To)), &result, sizeof result);
  }
  return {reinterpret_cast<To*>(room), items.size()};
}

}  // namespace

std::span<const uint32_t> sort_by_heads(const char* entries, size_t count, char* room) {
  const std::span items(reinterpret_cast<SortItem*>(room), count);
  uint32_t offset = 0;
  size_t head_size_max = 0;
  uint64_t ever_set = 0;
  uint64_t always_set = ~uint64_t{0};
  for (SortItem& item : items) {
    const auto header = load<EntryHeader>(entries + offset);
    item = item_at(entries, offset, 0);
    ever_set |= item.hi;
    always_set &= item.hi;
    head_size_max = std::max<size_t>(head_size_max, header.head_size);
    offset += sizeof header + header.key_size + header.value_size;
  }

  const unsigned offset_bits = std::bit_width(offset);
  const NarrowForm narrow(ever_set & ~always_set, offset_bits);
  if (head_size_max > sizeof(uint64_t) || !narrow.fits()) {
    sort_wide(entries, items, head_size_max);
    return shrink_in_place<uint32_t>(items, offset_in);
  }
  const auto words =
      shrink_in_place<uint64_t>(items, [&](const SortItem& item) { return narrow.of(item); });
  if (!std::ranges::is_sorted(words)) hwy::VQSort(words.data(), count, hwy::SortAscending());
  const uint64_t offset_mask = (uint64_t{1} << offset_bits) - 1;
  return shrink_in_place<uint32_t>(words, [&](uint64_t word) { return word & offset_mask; });
}

}  // namespace sidekey
