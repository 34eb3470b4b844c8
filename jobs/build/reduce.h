// The `reduce` phase of a build or an update: each task merges one Share into an index's files.
#pragma once

#include "jobs/build/index_scan.h"

namespace sidekey {

// A reduce task's TaskResult::summary. Twin: build.capnp.
struct ReduceSummary {
  uint64_t checksum = 0;
};

TaskResult write_share(const Assignment& assignment, const IndexScan& scan, TaskContext& context);

// What the finished phase has written for one stream. Throws unless those are the entries that were
// mapped.
Segment entry_segment(const Job& job, const IndexScan& scan, uint32_t number);

// The user's split keys for that stream's index, or else where the phase cut it.
std::vector<std::string> split_keys_of(const Job& job, const IndexScan& scan, uint32_t number);

}  // namespace sidekey
