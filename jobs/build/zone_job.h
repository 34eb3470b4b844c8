// The phases that make a zone index: `split` and `zones`. There is no shuffle, since each task
// writes the parts of its own range.
#pragma once

#include "jobs/build/index_scan.h"

namespace sidekey {

// Each of these takes a scan whose one stream is of a zone index.

// Nothing after the last phase.
std::optional<Phase> plan_zone_phase(const Job& job, const IndexScan& scan, uint32_t slots);
TaskResult run_zone_task(const Assignment& assignment, const IndexScan& scan, TaskContext& context);
// What the finished `zones` phase has written.
Segment zone_segment(const Phase& zones, const IndexScan& scan);

}  // namespace sidekey
