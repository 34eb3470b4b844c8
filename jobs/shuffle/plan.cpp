// Plans the phase that follows a map or a merge phase. The samples of the map phase decide all
// cuts, so each merge phase can work out those of the phase after it too.
#include <algorithm>
#include <deque>
#include <ranges>

#include "jobs/shuffle/merge_phase.h"
#include "jobs/shuffle/sizes.h"
#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

// A merge reads and writes every entry, but encodes and compresses none.
constexpr uint32_t merge_percent_of_rest = 35;

// What one map task wrote for one stream.
struct MapOutput {
  std::vector<Sample> samples;
  uint64_t runs = 0;
  uint64_t bytes = 0;
  uint64_t entries = 0;
};

// The entries of some map tasks as they lie now: one task's own runs, or the runs of one group of a
// merge phase, which do not overlap and so count as one.
struct Strand {
  struct Part {
    KeyRange range;
    uint32_t task;
  };

  MapSpan maps;
  uint64_t runs = 1;
  std::vector<Part> parts;  // In key order.
};

using Strands = std::span<const Strand>;

uint64_t runs_in(Strands strands) {
  uint64_t runs = 0;
  for (const Strand& strand : strands) runs += strand.runs;
  return runs;
}

MapSpan maps_of(Strands strands) {
  const MapSpan last = strands.back().maps;
  return {.first = strands[0].maps.first, .count = last.first + last.count - strands[0].maps.first};
}

// The tasks whose runs may have keys of `range`.
std::vector<uint32_t> sources_of(Strands strands, const KeyRange& range) {
  std::vector<uint32_t> tasks;
  for (const Strand& strand : strands) {
    auto part = std::ranges::partition_point(strand.parts, [&](const Strand::Part& each) {
      return each.range.ends_before(range.start);
    });
    for (; part != strand.parts.end() && !range.ends_before(part->range.start); ++part)
      tasks.push_back(part->task);
  }
  return tasks;
}

// The cuts between some ranges, as a merge phase's params hold them.
class StoredCuts {
 public:
  StoredCuts(std::vector<KeyRange> ranges, std::string& params) : ranges_(std::move(ranges)) {
    for (const KeyRange& range : ranges_) {
      offsets_.push_back(params.size());
      if (!range.start.empty()) append_sized(params, range.start);
    }
    offsets_.push_back(params.size());
  }

  void point_to_those_inside(MergeTask& task) const {
    const KeyRange& own = task.share.range;
    const auto offset_after = [&](auto is_passed) {
      return offsets_[std::ranges::partition_point(ranges_, is_passed, &KeyRange::start) -
                      ranges_.begin()];
    };
    task.cuts_start = offset_after([&](const std::string& cut) { return cut <= own.start; });
    task.cuts_bytes = offset_after([&](const std::string& cut) { return !own.ends_before(cut); }) -
                      task.cuts_start;
  }

 private:
  std::vector<KeyRange> ranges_;
  std::vector<uint64_t> offsets_;
};

class StreamPlanner {
 public:
  StreamPlanner(uint32_t stream, std::vector<MapOutput> maps, uint32_t map_phase, StreamSizes sizes)
      : stream_(stream), maps_(std::move(maps)), sizes_(sizes), source_phase_(map_phase) {
    for (uint32_t task = 0; task < maps_.size(); ++task)
      if (maps_[task].runs > 0)
        strands_.push_back({.maps = {.first = task, .count = 1},
                            .runs = maps_[task].runs,
                            .parts = {{.range = {}, .task = task}}});
  }

  // REQUIRES: the tasks come in the order in which they were planned, phase after phase.
  void note_merged(uint32_t phase, uint32_t number, MergeTask task) {
    if (std::exchange(source_phase_, phase) != phase) strands_.clear();
    if (strands_.empty() || strands_.back().maps != task.maps)
      strands_.push_back({.maps = task.maps});
    strands_.back().parts.push_back({.range = std::move(task.share.range), .task = number});
    is_merged_ = true;
  }

  void add_merges_if_needed(Phase& merge) const {
    if (!sizes_.needs_merge(runs_in(strands_))) return;
    for (const MapOutput& map : maps_) merge.rows += map.entries;
    const std::vector<Strands> groups = groups_of(strands_);
    std::vector<Strand> merged;
    merged.reserve(groups.size());
    for (const Strands group : groups) merged.push_back({.maps = maps_of(group)});

    const bool merges_again = sizes_.needs_merge(merged.size());
    auto group = groups.begin();
    for (const Strands readers_of :
         merges_again ? groups_of(merged) : std::vector{Strands(merged)}) {
      const StoredCuts cuts(
          merges_again ? merge_ranges(maps_of(readers_of)) : share_ranges(merged.size()),
          merge.params);
      for (size_t i = 0; i < readers_of.size(); ++i) add_merges(*group++, cuts, merge);
    }
  }

  void add_shares(Phase& last) const {
    for (const KeyRange& range : share_ranges(runs_in(strands_))) {
      const Share share =
          is_merged_ ? share_of(strands_, range) : Share{.stream = stream_, .range = range};
      last.tasks.push_back({.params = encode(share)});
    }
  }

 private:
  [[nodiscard]] std::vector<Strands> groups_of(Strands strands) const {
    const uint64_t runs_each = sizes_.group_runs(runs_in(strands));
    std::vector<Strands> groups;
    while (!strands.empty()) {
      size_t count = 1;
      for (uint64_t runs = strands[0].runs; count < strands.size(); ++count) {
        runs += strands[count].runs;
        if (runs > runs_each) break;
      }
      groups.push_back(strands.first(count));
      strands = strands.subspan(count);
    }
    return groups;
  }

  static std::vector<KeyRange> ranges_of(std::span<const MapOutput> maps, uint64_t count) {
    std::vector<Sample> samples;
    for (const MapOutput& map : maps) samples.append_range(map.samples);
    return even_ranges(std::move(samples), count);
  }

  // Each group is cut by its own samples. Where keys follow the table's order, a group's entries
  // all lie in a narrow range.
  [[nodiscard]] std::vector<KeyRange> merge_ranges(MapSpan span) const {
    const auto maps = std::span(maps_).subspan(span.first, span.count);
    uint64_t bytes = 0;
    for (const MapOutput& map : maps) bytes += map.bytes;
    return ranges_of(maps, sizes_.group_tasks(bytes));
  }

  [[nodiscard]] std::vector<KeyRange> share_ranges(uint64_t runs) const {
    return ranges_of(maps_, sizes_.shares(runs));
  }

  [[nodiscard]] Share share_of(Strands strands, const KeyRange& range) const {
    return {.stream = stream_,
            .range = range,
            .source_phase = source_phase_,
            .sources = sources_of(strands, range)};
  }

  void add_merges(Strands group, const StoredCuts& next_cuts, Phase& merge) const {
    for (const KeyRange& range : merge_ranges(maps_of(group))) {
      MergeTask task{.share = share_of(group, range), .maps = maps_of(group)};
      next_cuts.point_to_those_inside(task);
      merge.tasks.push_back({.params = encode(task)});
    }
  }

  uint32_t stream_;
  std::vector<MapOutput> maps_;
  StreamSizes sizes_;
  uint32_t source_phase_;
  std::vector<Strand> strands_;
  bool is_merged_ = false;
};

struct Mapped {
  std::vector<std::vector<MapOutput>> outputs;  // By stream, and then by task.
  std::vector<Volume> volumes;                  // By stream.
  Volume in_all;
  uint64_t checksum = 0;
};

Mapped mapped_by(const Phase& map, size_t streams) {
  Mapped mapped{.outputs = std::vector<std::vector<MapOutput>>(streams),
                .volumes = std::vector<Volume>(streams)};
  std::string found;
  for (const Task& task : map.tasks) {
    auto summary = decode<MapSummary>(result_of(task).summary);
    for (uint32_t stream = 0; stream < streams; ++stream) {
      StreamSummary& told = summary.streams.at(stream);
      append_fixed(found, told.checksum);
      for (const uint32_t file : told.left_out) append_fixed(found, file);
      const std::vector<DataFile> runs = files_of_stream(result_of(task).files, stream);
      for (Volume* volume : {&mapped.volumes[stream], &mapped.in_all}) {
        volume->weight += total_weight(told.samples);
        volume->bytes += total_bytes(runs);
      }
      mapped.outputs[stream].push_back({.samples = std::move(told.samples),
                                        .runs = runs.size(),
                                        .bytes = total_bytes(runs),
                                        .entries = total_rows(runs)});
    }
  }
  mapped.checksum = checksum(found);
  return mapped;
}

MergeBasis basis_of(const Phase& merge) { return ByteReader(merge.params).fixed<MergeBasis>(); }

// The first of the merge phases at the job's end that merged what the map phase has now.
uint32_t first_sound_merge(const Job& job, uint64_t map_checksum) {
  uint32_t first = job.phases.size();
  while (job.phases[first - 1].name == merge_phase_name &&
         basis_of(job.phases[first - 1]).map_checksum == map_checksum)
    --first;
  return first;
}

}  // namespace

Phase plan_shuffle(const Job& job, const Phase& map, size_t streams, const Planning& planning,
                   Phase last) {
  Mapped mapped = mapped_by(map, streams);
  const uint32_t first_merge = first_sound_merge(job, mapped.checksum);
  const MergeBasis basis =
      first_merge < job.phases.size()
          ? basis_of(job.phases[first_merge])
          : MergeBasis{.map_checksum = mapped.checksum, .slots = planning.slots};

  std::deque<StreamPlanner> planners;
  for (uint32_t stream = 0; stream < streams; ++stream)
    planners.emplace_back(
        stream, std::move(mapped.outputs[stream]), &map - job.phases.data(),
        StreamSizes(mapped.volumes[stream], mapped.in_all, basis.slots, planning.fan_in));
  for (uint32_t phase = first_merge; phase < job.phases.size(); ++phase) {
    for (uint32_t number = 0; number < job.phases[phase].tasks.size(); ++number) {
      auto task = decode<MergeTask>(job.phases[phase].tasks[number].params);
      StreamPlanner& planner = planners.at(task.share.stream);
      planner.note_merged(phase, number, std::move(task));
    }
  }

  Phase merge{.name = merge_phase_name, .percent_of_rest = merge_percent_of_rest};
  append_fixed(merge.params, basis);
  for (const StreamPlanner& planner : planners) planner.add_merges_if_needed(merge);
  if (!merge.tasks.empty()) return merge;
  for (const StreamPlanner& planner : planners) planner.add_shares(last);
  return last;
}

}  // namespace sidekey
