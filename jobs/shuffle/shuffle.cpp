#include "jobs/shuffle/shuffle.h"

#include <algorithm>

#include "shared/codec/wire.h"

namespace sidekey {
namespace {

void add_slice(std::vector<RunSlice>& slices, const DataFile& run, const RunIndex& index,
               const KeyRange& range) {
  if (RunSlice slice = slice_of(run, index, range); slice.bytes > 0)
    slices.push_back(std::move(slice));
}

void add_slices_of_map(std::vector<RunSlice>& slices, const Task& task, const Share& share) {
  const TaskResult& result = result_of(task);
  auto indexes = std::move(decode<MapSummary>(result.summary).streams.at(share.stream).indexes);
  const std::vector<DataFile> runs = files_of_stream(result.files, share.stream);
  // A run of format 1 has no index, and its slice is all of it.
  indexes.resize(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) add_slice(slices, runs[i], indexes[i], share.range);
}

}  // namespace

std::vector<StreamSummary> summarise(const Phase& map, size_t streams) {
  std::vector<StreamSummary> joined(streams);
  for (const Task& task : map.tasks) {
    const auto summary = decode<MapSummary>(result_of(task).summary);
    for (size_t i = 0; i < streams; ++i) {
      joined[i].checksum += summary.streams.at(i).checksum;
      joined[i].samples.append_range(summary.streams[i].samples);
      joined[i].left_out.append_range(summary.streams[i].left_out);
    }
  }
  for (StreamSummary& stream : joined) {
    std::ranges::sort(stream.left_out);
    stream.left_out.erase(std::ranges::unique(stream.left_out).begin(), stream.left_out.end());
  }
  return joined;
}

std::vector<RunSlice> slices_for(const Job& job, const Phase& map, const Share& share) {
  std::vector<RunSlice> slices;
  if (share.sources.empty())
    for (const Task& task : map.tasks) add_slices_of_map(slices, task, share);
  for (const uint32_t number : share.sources) {
    const Phase& phase = job.phases.at(share.source_phase);
    const Task& source = phase.tasks.at(number);
    if (phase.name != merge_phase_name)
      add_slices_of_map(slices, source, share);
    else if (const TaskResult& merged = result_of(source); !merged.files.empty())
      add_slice(slices, merged.files[0], decode<RunIndex>(merged.summary), share.range);
  }
  return slices;
}

std::vector<DataFile> files_of_stream(std::span<const DataFile> files, uint32_t stream) {
  std::vector<DataFile> chosen;
  for (const DataFile& file : files)
    if (file.stream == stream) chosen.push_back(file);
  return chosen;
}

}  // namespace sidekey
