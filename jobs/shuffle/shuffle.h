// How sorted entries pass from a map phase to a last phase that has a task for each Share.
// Twins: shuffle.capnp.
//
// A map task samples its runs as it writes them. From the samples the master cuts each stream into
// key ranges of about equal work. Cuts may fall inside a value that many rows share, so skew
// serialises nothing.
//
// Each share needs a slice of each run, and each slice is a request to the store. So where runs are
// many, `merge` phases first join groups of them. Requests then grow with the bytes, and not with
// runs times shares.
#pragma once

#include <span>

#include "jobs/job_kind.h"
#include "shared/sort/run_index.h"
#include "shared/sort/sample.h"

namespace sidekey {

inline const std::string merge_phase_name = "merge";

struct StreamSummary {
  uint64_t checksum = 0;
  std::vector<Sample> samples;
  std::vector<uint32_t> left_out;  // The attached files that changed under the task.
  std::vector<RunIndex> indexes;   // Of the task's runs of this stream, in their order.
};

// A map task's TaskResult::summary.
struct MapSummary {
  std::vector<StreamSummary> streams;
};

// The params of a task of the last phase.
struct Share {
  uint32_t stream = 0;
  KeyRange range;
  // The tasks whose runs it reads. With none, those are all the tasks of the map phase.
  uint32_t source_phase = 0;
  std::vector<uint32_t> sources;
};

// Sums the checksums, and joins the samples and the files left out, of each stream.
std::vector<StreamSummary> summarise(const Phase& map, size_t streams);

// What follows the finished `map` phase, or a finished merge phase: either a merge phase, or `last`
// with its tasks. Their ranges hold every key of every stream, and come in stream and key order.
Phase plan_shuffle(const Job& job, const Phase& map, size_t streams, const Planning& planning,
                   Phase last);

// The runs' slices that hold the share's entries.
std::vector<RunSlice> slices_for(const Job& job, const Phase& map, const Share& share);

// A task of a merge phase needs nothing of its job's kind.
Brief brief_merge(const Job& job, const Phase& map, const Phase& phase, const Task& task);
TaskResult run_merge(const Assignment& assignment, TaskContext& context);

std::vector<DataFile> files_of_stream(std::span<const DataFile> files, uint32_t stream);

}  // namespace sidekey
