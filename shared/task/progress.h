#pragma once

#include <utility>

#include "shared/task/task_context.h"

namespace sidekey {

// Counts entries, and tells the context now and then.
class Progress {
 public:
  explicit Progress(TaskContext& context) : context_(context) {}

  void count(size_t bytes, uint64_t entries = 1) {
    total_ += entries;
    bytes_ += bytes;
    if (bytes_ >= report_bytes) report();
  }
  // Returns the total.
  uint64_t report() {
    context_.advance(total_ - std::exchange(reported_, total_));
    bytes_ = 0;
    return total_;
  }

 private:
  static constexpr size_t report_bytes = size_t{256} << 10;

  TaskContext& context_;
  uint64_t total_ = 0;
  uint64_t reported_ = 0;
  size_t bytes_ = 0;
};

}  // namespace sidekey
