#include "shared/sort/sort_buffer.h"

#include <sys/mman.h>

#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// A larger sort falls out of the processor's caches and gains nothing.
constexpr size_t useful_memory_max = 256 * mebibyte;
// Untouched pages cost nothing.
constexpr size_t largest_entry_room = read_row_bytes_max + mebibyte;

}  // namespace

SortBuffer::SortBuffer(size_t memory_bytes)
    : memory_bytes_(std::min(memory_bytes, useful_memory_max)),
      mapped_bytes_(memory_bytes_ + largest_entry_room),
      memory_(static_cast<char*>(::mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (memory_ == MAP_FAILED)
    fail(ErrorKind::unavailable, "cannot reserve {} for sorting", format_bytes(mapped_bytes_));
  // Gathering in sorted order jumps all over this memory, which small pages make slow.
  ::madvise(memory_, memory_bytes_, MADV_HUGEPAGE);
}

SortBuffer::~SortBuffer() { ::munmap(memory_, mapped_bytes_); }

std::span<const SortItem> SortBuffer::sort() {
  // The items follow the entries, and so give the last key the readable bytes that it needs.
  const size_t aligned = (used_ / sizeof(SortItem)) + 1;
  const std::span items(reinterpret_cast<SortItem*>(memory_) + aligned, count_);
  size_t offset = 0;
  for (SortItem& item : items) {
    const auto header = load<Header>(memory_ + offset);
    offset += sizeof header;
    item.offset = offset;
    item.size = header.head_size;
    item.prefix = prefix_at(memory_, item, 0);
    offset += header.key_size + header.value_size;
  }
  radix_sort(memory_, items, {items.data() + count_, count_});
  return items;
}

}  // namespace sidekey
