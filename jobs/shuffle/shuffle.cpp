#include "jobs/shuffle/shuffle.h"

#include <algorithm>

#include "jobs/shuffle/shuffle.capnp.h"
#include "shared/codec/wire_bridge.h"
#include "shared/model/limits.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(MapSummary)
SIDEKEY_WIRE_TYPE(Share)

namespace {

// Several shares a slot keep all slots busy to the end of the phase.
constexpr uint64_t shares_per_slot = 6;
constexpr uint64_t share_weight_min = 4 * mebibyte;
constexpr uint64_t share_weight_max = 512 * mebibyte;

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

std::vector<Share> plan_shares(std::span<const StreamSummary> streams, uint32_t slots) {
  uint64_t weight = 0;
  for (const StreamSummary& stream : streams) weight += total_weight(stream.samples);
  const uint64_t weight_each =
      std::clamp(weight / (slots * shares_per_slot), share_weight_min, share_weight_max);
  std::vector<Share> shares;
  for (uint32_t stream = 0; stream < streams.size(); ++stream) {
    std::vector<Sample> samples = streams[stream].samples;
    thin_samples(samples,
                 std::max<uint64_t>(1, (total_weight(samples) + (weight_each / 2)) / weight_each));
    std::vector<std::string> cuts;
    for (size_t i = 1; i < samples.size(); ++i) cuts.push_back(std::move(samples[i].key));
    for (KeyRange& range : ranges_between(cuts))
      shares.push_back({.stream = stream, .range = std::move(range)});
  }
  return shares;
}

std::vector<DataFile> runs_for(const Task& reduce, const Phase& map) {
  return files_of_stream(output_files(map), decode<Share>(reduce.params).stream);
}

std::vector<DataFile> files_of_stream(std::span<const DataFile> files, uint32_t stream) {
  std::vector<DataFile> chosen;
  for (const DataFile& file : files)
    if (file.stream == stream) chosen.push_back(file);
  return chosen;
}

}  // namespace sidekey
