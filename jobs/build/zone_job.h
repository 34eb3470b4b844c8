// The phases that make a zone index. There is no shuffle: each task writes the parts of its range.
#pragma once

#include "jobs/build/index_scan.h"

namespace sidekey {

// REQUIRES, as do the others: a scan whose one stream is of a zone index. Nothing after the last.
std::optional<Phase> plan_zone_phase(const Job& job, const IndexScan& scan, uint32_t slots);
TaskResult run_zone_task(const Assignment& assignment, const IndexScan& scan, TaskContext& context);

// Every segment that the index has once the job is done.
std::vector<Segment> zone_segments(const Job& job, const IndexScan& scan);

}  // namespace sidekey
