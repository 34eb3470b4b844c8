#include "jobs/sort/sorter.h"

#include <sys/mman.h>

#include "jobs/sort/run.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// A larger sort falls out of the processor's caches and gains nothing.
constexpr size_t useful_memory_max = 256 * mebibyte;
// One entry is always taken, however small the budget. Untouched pages cost nothing.
constexpr size_t largest_entry_room = read_row_bytes_max + mebibyte;
constexpr size_t samples_per_task = 64;
constexpr size_t sample_bytes_max = 512;
constexpr size_t prefetch_distance = 16;

}  // namespace

Sorter::Sorter(TaskContext& context, uint32_t stream, size_t memory_bytes, bool sample_tails)
    : context_(context),
      stream_(stream),
      memory_bytes_(std::min(memory_bytes, useful_memory_max)),
      sample_tails_(sample_tails),
      mapped_bytes_(memory_bytes_ + largest_entry_room),
      memory_(static_cast<char*>(::mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (memory_ == MAP_FAILED)
    fail(ErrorKind::unavailable, "cannot reserve {} for sorting", format_bytes(mapped_bytes_));
  // Gathering in sorted order jumps all over this memory, which small pages make slow.
  ::madvise(memory_, memory_bytes_, MADV_HUGEPAGE);
}

Sorter::~Sorter() { ::munmap(memory_, mapped_bytes_); }

std::span<SortItem> Sorter::sort() {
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

void Sorter::sample(std::span<const SortItem> sorted, uint64_t seed) {
  const size_t count = std::min(samples_per_task, sorted.size());
  // Without the shift, all runs would sample the same few quantiles.
  const size_t shift = seed % sorted.size();
  for (size_t i = 0; i < count; ++i) {
    const SortItem& item = sorted[((i * sorted.size()) + shift) / count];
    const size_t size = sample_tails_ ? header_of(item).key_size : item.size;
    samples_.push_back({.key = {memory_ + item.offset, std::min(size, sample_bytes_max)},
                        .weight = (used_ + (count_ * entry_weight)) / count});
  }
}

void Sorter::write_run() {
  const std::span<const SortItem> sorted = sort();
  context_.advance(0);
  RunWriter run(context_.store(), context_.new_file_name("run"));
  std::string_view previous;
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (i + prefetch_distance < sorted.size()) {
      const char* ahead = memory_ + sorted[i + prefetch_distance].offset;
      __builtin_prefetch(ahead - sizeof(Header));
      __builtin_prefetch(ahead + 40);
    }
    const Header header = header_of(sorted[i]);
    const std::string_view key(memory_ + sorted[i].offset, header.key_size);
    run.add(key, common_prefix(previous, key), {key.end(), header.value_size});
    previous = key;
  }
  runs_.push_back(run.finish());
  runs_.back().stream = stream_;
  sample(sorted, runs_.back().checksum);
  used_ = count_ = 0;
}

std::vector<Sample> Sorter::finish(std::vector<DataFile>& files) {
  if (count_ > 0) write_run();
  files.append_range(runs_);
  if (runs_.size() > 1) thin_samples(samples_, samples_per_task);
  return std::move(samples_);
}

}  // namespace sidekey
