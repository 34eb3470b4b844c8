#pragma once

#include "shared/model/catalog.h"
#include "shared/sort/sample.h"
#include "shared/sort/sort_buffer.h"
#include "shared/task/task_context.h"

namespace sidekey {

// Sorts one stream of a map task into runs, writing one each time that its memory is full.
class Sorter {
 public:
  // With `sample_tails` off, no share will start between two keys that have the same head.
  Sorter(TaskContext& context, uint32_t stream, size_t memory_bytes, bool sample_tails)
      : context_(context), stream_(stream), sample_tails_(sample_tails), buffer_(memory_bytes) {}

  // REQUIRES: what SortBuffer does of its entries.
  void add(std::string_view key, size_t head_size, std::string_view value) {
    if (!buffer_.has_room(key, value)) write_run();
    buffer_.add(key, head_size, value);
  }

  // Adds the runs to `files`.
  std::vector<Sample> finish(std::vector<DataFile>& files);

 private:
  void sample(std::span<const SortItem> sorted, uint64_t seed);
  void write_run();

  TaskContext& context_;
  uint32_t stream_;
  bool sample_tails_;
  SortBuffer buffer_;
  std::vector<DataFile> runs_;
  std::vector<Sample> samples_;
};

}  // namespace sidekey
