#include "jobs/build/reduce.h"

#include <algorithm>

#include "indexes/entries/entry_kind.h"
#include "jobs/shuffle/shuffle.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/sort/entry_batch.h"
#include "shared/task/progress.h"

namespace sidekey {
namespace {

// The planner estimates from these, to about one part in this many.
constexpr uint64_t planner_samples_max = 128;
constexpr size_t planner_sample_bytes_max = 48;

std::vector<std::string> planner_samples(const IndexDef& index, std::vector<Sample> samples,
                                         uint64_t entries) {
  for (Sample& sample : samples) sample.key.erase(0, shard_prefix_size(index));
  thin_samples(samples, std::min(planner_samples_max, (entries / 32) + 1));
  std::vector<std::string> keys;
  keys.reserve(samples.size());
  for (const Sample& sample : samples)
    keys.push_back(sample.key.substr(0, planner_sample_bytes_max));
  return keys;
}

}  // namespace

TaskResult write_share(const Assignment& assignment, const IndexScan& scan, TaskContext& context) {
  const auto share = decode<Share>(assignment.task_params);
  const IndexDef& index = scan.streams.at(share.stream).def;
  const EntryKind& kind = entry_kind_of(index);
  const std::vector<std::string> cuts = kind.cuts(index);
  EntryBatches entries(merge_slices(assignment.slices, share.range, context));
  TaskResult result;
  ReduceSummary summary;
  Progress progress(context);
  for (std::span<const KeyValue> batch = entries.next(); !batch.empty();) {
    const auto next_cut = std::ranges::upper_bound(cuts, batch[0].key, std::less());
    const KeyRange range{.end = next_cut == cuts.end() ? "" : *next_cut};
    const auto is_in_file = [&](const KeyValue& entry) { return !range.ends_before(entry.key); };
    const auto file =
        kind.writer(index, context.store(), context.new_file_name(kind.file_format()));
    while (!batch.empty() && is_in_file(batch[0])) {
      const auto some =
          batch.first(std::ranges::partition_point(batch, is_in_file) - batch.begin());
      file->add_padded(some);
      summary.checksum += checksum_of_entries(some);
      progress.count(some.back().value.end() - some.front().key.begin(), some.size());
      batch = some.size() < batch.size() ? batch.subspan(some.size()) : entries.next();
    }
    result.files.push_back(file->finish());
  }
  result.rows = progress.report();
  result.summary = encode(summary);
  return result;
}

Segment entry_segment(const Job& job, const IndexScan& scan, uint32_t number) {
  const ScanStream& stream = scan.streams.at(number);
  const Phase& map = phase_named(job, "map");
  const StreamSummary mapped = summarise(map, scan.streams.size()).at(number);
  Segment segment{.left_out = mapped.left_out};
  for (const Task& task : phase_named(job, "reduce").tasks) {
    if (decode<Share>(task.params).stream != number) continue;
    segment.files.append_range(result_of(task).files);
    segment.checksum += decode<ReduceSummary>(result_of(task).summary).checksum;
  }
  segment.entries = total_rows(segment.files);

  const uint64_t mapped_entries = total_rows(files_of_stream(output_files(map), number));
  if (segment.entries != mapped_entries || segment.checksum != mapped.checksum)
    fail(ErrorKind::corrupt,
         "index {} was not published: {} entries with checksum {:016x} were mapped, and {} with "
         "{:016x} written",
         quote(stream.def.name), mapped_entries, mapped.checksum, segment.entries,
         segment.checksum);
  segment.samples = planner_samples(stream.def, mapped.samples, segment.entries);
  return segment;
}

std::vector<std::string> split_keys_of(const Job& job, const IndexScan& scan, uint32_t number) {
  const IndexDef& index = scan.streams.at(number).def;
  if (!index.split_keys.empty() || !entry_kind_of(index).has_split_keys()) return index.split_keys;
  std::vector<std::string> sampled;
  for (const Task& task : phase_named(job, "reduce").tasks)
    if (auto share = decode<Share>(task.params);
        share.stream == number && !share.range.start.empty())
      sampled.push_back(std::move(share.range.start));
  return sampled;
}

}  // namespace sidekey
