#pragma once

#include "shared/sort/run_index.h"
#include "shared/sort/sample.h"
#include "shared/sort/sort_buffer.h"
#include "shared/task/task_context.h"

namespace sidekey {

// What the master is told of one task's runs.
struct SortedRuns {
  std::vector<Sample> samples;
  std::vector<RunIndex> indexes;  // One for each run.
};

// Sorts one stream of a map task into runs, writing one each time that its memory is full.
class Sorter {
 public:
  // With `sample_tails` off, no share will start between two keys that have the same head.
  Sorter(TaskContext& context, uint32_t stream, size_t memory_bytes, bool sample_tails)
      : context_(context), stream_(stream), sample_tails_(sample_tails), buffer_(memory_bytes) {}

  // REQUIRES: what SortBuffer does of its entries.
  template <auto put = put_bytes>
  void add(std::string_view key, size_t head_size, std::string_view value) {
    if (!buffer_.has_room(key, value)) write_run();
    buffer_.add<put>(key, head_size, value);
  }

  // Adds the runs to `files`. The master holds what all `tasks` of the phase tell it, so the more
  // there are, the less each one tells.
  SortedRuns finish(std::vector<DataFile>& files, uint32_t tasks);

 private:
  void sample(std::span<const uint32_t> sorted, uint64_t seed);
  void write_run();

  TaskContext& context_;
  uint32_t stream_;
  bool sample_tails_;
  SortBuffer buffer_;
  std::vector<WrittenRun> runs_;
  std::vector<Sample> samples_;
};

// How much one of `tasks` map tasks tells of a stream, at most.
size_t samples_per_task(uint32_t tasks);
size_t marks_per_task(uint32_t tasks);

}  // namespace sidekey
