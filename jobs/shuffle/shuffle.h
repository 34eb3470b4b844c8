// How sorted entries pass from one phase to the next. Twins: shuffle.capnp.
//
// A map task samples its runs as it writes them. From the samples the master cuts each stream into
// key ranges of about equal work, and a reduce task merges one range out of all the stream's runs.
// Cuts may fall inside a value that many rows share, so skew serialises nothing.
#pragma once

#include <span>

#include "shared/model/job.h"
#include "shared/sort/sample.h"

namespace sidekey {

struct StreamSummary {
  uint64_t checksum = 0;
  std::vector<Sample> samples;
  std::vector<uint32_t> left_out;  // The attached files that changed under the task.
};

// A map task's TaskResult::summary.
struct MapSummary {
  std::vector<StreamSummary> streams;
};

// A reduce task's params.
struct Share {
  uint32_t stream = 0;
  KeyRange range;
};

// Sums the checksums, and joins the rest, of each stream.
std::vector<StreamSummary> summarise(const Phase& map, size_t streams);

// The ranges hold every key of every stream, and come in stream and key order.
std::vector<Share> plan_shares(std::span<const StreamSummary> streams, uint32_t slots);

// The runs of the map phase that may hold entries of the share that `reduce` is for.
std::vector<DataFile> runs_for(const Task& reduce, const Phase& map);

std::vector<DataFile> files_of_stream(std::span<const DataFile> files, uint32_t stream);

}  // namespace sidekey
