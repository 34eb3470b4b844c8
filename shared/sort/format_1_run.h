#pragma once

#include "shared/model/job.h"
#include "shared/task/task_context.h"

namespace sidekey {

// A job that was under way at an upgrade may have runs of format 1, which come with no RunIndex.
inline bool is_of_format_1(const RunSlice& slice) { return slice.block_bytes_max == 0; }

// Copies what such a run has of `range` into a run of today's format, and gives all of that.
RunSlice upgrade_run(const RunSlice& whole, const KeyRange& range, TaskContext& context);

}  // namespace sidekey
