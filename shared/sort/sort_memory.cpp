#include "shared/sort/sort_memory.h"

#include <sys/mman.h>

#include <mutex>
#include <vector>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// A larger sort falls out of the processor's caches and gains nothing.
constexpr size_t useful_memory_max = 256 * mebibyte;
// Untouched pages cost nothing.
constexpr size_t largest_entry_room = read_row_bytes_max + mebibyte;
constexpr size_t page_bytes_max = 64 * kibibyte;

// All spares have the same budget.
struct Spares {
  std::mutex mutex;
  size_t budget = 0;
  std::vector<char*> regions;

  void free_all() {
    for (char* region : regions) ::munmap(region, budget + largest_entry_room);
    regions.clear();
  }
};

Spares& spares() {
  // Never destroyed, since a task may still run while the process ends.
  static auto* const kept = new Spares;
  return *kept;
}

char* take_region(size_t budget) {
  Spares& kept = spares();
  const std::scoped_lock lock(kept.mutex);
  if (kept.budget != budget) kept.free_all();
  kept.budget = budget;
  if (!kept.regions.empty()) {
    char* const region = kept.regions.back();
    kept.regions.pop_back();
    return region;
  }
  void* const region = ::mmap(nullptr, budget + largest_entry_room, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region == MAP_FAILED)
    fail(ErrorKind::unavailable, "cannot reserve {} for sorting", format_bytes(budget));
  // Gathering in sorted order jumps all over this memory, which small pages make slow.
  ::madvise(region, budget, MADV_HUGEPAGE);
  return static_cast<char*>(region);
}

}  // namespace

SortMemory::SortMemory(size_t budget)
    : budget_(std::min(budget, useful_memory_max)), data_(take_region(budget_)) {}

SortMemory::~SortMemory() {
  // What one large entry took beyond the budget is given back at once.
  const size_t beyond = ((budget_ / page_bytes_max) + 1) * page_bytes_max;
  ::madvise(data_ + beyond, budget_ + largest_entry_room - beyond, MADV_DONTNEED);
  Spares& kept = spares();
  const std::scoped_lock lock(kept.mutex);
  if (kept.budget == budget_)
    kept.regions.push_back(data_);
  else
    ::munmap(data_, budget_ + largest_entry_room);
}

void SortMemory::free_spares() {
  const std::scoped_lock lock(spares().mutex);
  spares().free_all();
}

}  // namespace sidekey
