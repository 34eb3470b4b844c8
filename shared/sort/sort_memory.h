#pragma once

#include <cstddef>

namespace sidekey {

// The memory of one sort: its budget, and room for one entry of any size beyond that.
//
// The kernel takes about as long to supply fresh pages as a sort takes to fill them. So the memory
// is kept as a spare afterwards, for the next sort that has the same budget.
class SortMemory {
 public:
  explicit SortMemory(size_t budget);
  SortMemory(const SortMemory&) = delete;
  SortMemory& operator=(const SortMemory&) = delete;
  ~SortMemory();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] size_t budget() const { return budget_; }

  // Call this before the budget is spent on anything but sorting, and when there is no more work.
  static void free_spares();

 private:
  size_t budget_;
  char* data_;
};

}  // namespace sidekey
