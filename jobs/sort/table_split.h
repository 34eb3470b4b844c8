// The phase that cuts a table into key ranges, and the one after it with a task for each range.
// Cutting needs the files' directories, which the coordinator does not read.
#pragma once

#include "jobs/job_kind.h"
#include "shared/table/table_view.h"

namespace sidekey {

// Twin: shuffle.capnp.
struct TableSplit {
  uint32_t count = 0;
  std::vector<KeyRange> ranges;
};

constexpr uint32_t ranges_per_slot = 4;

// It has no task when one range will do.
Phase plan_split(uint64_t rows, uint64_t range_rows_min, uint32_t slots);
TaskResult run_split(const Assignment& assignment, const TableView& view, TaskContext& context);

// Each task's params are a KeyRange, and its result counts the stored rows that it went through.
// `last` says that little or no work follows it.
Phase plan_ranges(std::string name, const Phase& split, uint64_t rows, bool last = false);
// Throws unless that count is the one recorded when the layers were written.
void require_all_rows_read(const Phase& ranges);

}  // namespace sidekey
