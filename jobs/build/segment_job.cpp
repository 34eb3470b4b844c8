#include "jobs/build/segment_job.h"

#include <algorithm>

#include "indexes/table/shard_files.h"
#include "indexes/table/shards.h"
#include "jobs/build/zone_job.h"
#include "jobs/progress.h"
#include "jobs/sort/merger.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/store/sst_writer.h"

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

void add_segment(const Job& job, const IndexScan& scan, uint32_t number,
                 const StreamSummary& mapped, IndexData& data) {
  const ScanStream& stream = scan.streams.at(number);
  Segment segment{.version = stream.through, .left_out = mapped.left_out};
  std::vector<std::string> sampled_split_keys;
  for (const Task& task : job.phases[reduce_phase].tasks) {
    const auto share = decode<Share>(task.params);
    if (share.stream != number) continue;
    const TaskResult& result = result_of(task);
    segment.files.append_range(result.files);
    segment.checksum += decode<ReduceSummary>(result.summary).checksum;
    if (!share.range.start.empty() && stream.def.kind == IndexKind::global)
      sampled_split_keys.push_back(share.range.start);
  }
  segment.entries = total_rows(segment.files);
  const uint64_t mapped_entries =
      total_rows(files_of_stream(output_files(job.phases[map_phase]), number));
  if (segment.entries != mapped_entries || segment.checksum != mapped.checksum)
    fail(ErrorKind::corrupt,
         "index {} was not published: {} entries with checksum {:016x} were mapped, and {} with "
         "{:016x} written",
         quote(stream.def.name), mapped_entries, mapped.checksum, segment.entries,
         segment.checksum);
  segment.samples = planner_samples(stream.def, mapped.samples, segment.entries);

  if (stream.after == 0 && scan.standing.empty())
    data = {
        .time_ms = stream.time_ms,
        .split_keys = stream.def.split_keys.empty() ? sampled_split_keys : stream.def.split_keys};
  if (scan.attached) {
    data.segments = attached_segments(job, std::move(segment));
    return;
  }
  std::erase_if(data.segments, [&](const Segment& older) { return older.version > stream.after; });
  data.segments.push_back(std::move(segment));
}

// Where the file that starts with `key` must end.
KeyRange file_range(const IndexDef& index, std::string_view key) {
  if (index.kind == IndexKind::table) return {.end = shard_start(shard_of_key(key) + 1)};
  const auto next_split = std::ranges::upper_bound(index.split_keys, key, std::less());
  return {.end = next_split == index.split_keys.end() ? "" : *next_split};
}

TaskResult write_share(const Assignment& assignment, const IndexScan& scan, TaskContext& context) {
  const auto share = decode<Share>(assignment.task_params);
  const IndexDef& index = scan.streams.at(share.stream).def;
  Merger entries = merge_share(share, assignment.inputs, context);
  TaskResult result;
  ReduceSummary summary;
  Progress progress(context);
  bool more = entries.next();
  const auto fill = [&](auto&& file) {
    for (const KeyRange range = file_range(index, entries.key());
         more && !range.ends_before(entries.key()); more = entries.next()) {
      file.add(entries.key(), entries.value());
      summary.checksum += entry_checksum(entries.key(), entries.value());
      progress.count(entries.key().size() + entries.value().size());
    }
    result.files.push_back(file.finish());
  };
  while (more) {
    if (index.kind == IndexKind::table)
      fill(ShardWriter(context.store(), context.new_file_name("parquet"), index));
    else
      fill(SstWriter(context.store(), context.new_file_name("sst"), SstLayout::entries));
  }
  result.rows = progress.report();
  result.summary = encode(summary);
  return result;
}

}  // namespace

Index made_inactive(Index index, std::string reason) {
  index.state = IndexState::inactive;
  index.data = {.split_keys = index.def.split_keys};
  index.reason = std::move(reason);
  return index;
}

void refuse_taken_name(const Table& table, const Index& index) {
  refuse("table {} already has an index {}, which is {}; drop it or choose another name",
         quote(table.name), quote(index.def.name), state_name(index.state));
}

void BuildingKind::require_new_or_failed(const Table& table, const IndexDef& definition) {
  const auto taken = table.indexes.find(definition.name);
  if (taken != table.indexes.end() && (taken->second.state != IndexState::inactive ||
                                       encode(taken->second.def) != encode(definition)))
    refuse_taken_name(table, taken->second);
}

Admission SegmentJobKind::admit_segments(const Table& table, std::vector<ScanStream> streams,
                                         uint64_t range_rows_min, std::vector<Segment> standing) {
  for (const ScanStream& stream : streams)
    if (is_zoned(stream.def.kind) && streams.size() > 1)
      refuse("{} is a {} index, which takes a job of its own", quote(stream.def.name),
             kind_name(stream.def.kind));
  const int64_t time_ms =
      streams.empty() ? 0 : std::ranges::min(streams, {}, &ScanStream::time_ms).time_ms;
  Admission admission = admit_scan(table, {.streams = std::move(streams),
                                           .range_rows_min = range_rows_min,
                                           .standing = std::move(standing)});
  admission.pin = {.version = table.version, .time_ms = time_ms};
  return admission;
}

std::vector<Index> SegmentJobKind::indexes_of(const Job& job, const Catalog& catalog) {
  std::vector<Index> indexes;
  const auto table = catalog.tables.find(job.table);
  if (table == catalog.tables.end()) return indexes;
  for (const auto& [name, index] : table->second.indexes)
    if (index.job == job.id && is_kept_up(index)) indexes.push_back(index);
  return indexes;
}

Step SegmentJobKind::advance(const Job& job, const Planning& planning) const {
  const auto scan = decode<IndexScan>(job.spec);
  if (scan.streams.empty()) return Publication();
  const bool zoned = is_zoned(scan.streams[0].def.kind);
  if (auto phase = zoned ? plan_zone_phase(job, scan, planning.slots) : std::nullopt)
    return std::move(*phase);
  if (!zoned && job.phases.size() <= reduce_phase)
    return plan_scan_phase(job, planning.slots, "reduce");

  const std::vector<StreamSummary> mapped = summarise(job.phases[map_phase], scan.streams.size());
  Publication publication;
  for (Index& index : indexes_of(job, planning.catalog)) {
    const auto name_of = [](const ScanStream& stream) { return stream.def.name; };
    const uint32_t number =
        std::ranges::find(scan.streams, index.def.name, name_of) - scan.streams.begin();
    // An edited table index takes on its new definition only here.
    index.def = scan.streams.at(number).def;
    if (zoned)
      index.data = {.time_ms = scan.streams[0].time_ms, .segments = zone_segments(job, scan)};
    else
      add_segment(job, scan, number, mapped[number], index.data);
    if (index.state == IndexState::building) index.state = IndexState::active;
    publication.edits.emplace_back(PutIndex{.table = job.table, .index = std::move(index)});
  }
  return publication;
}

std::optional<std::string> SegmentJobKind::obsolete(const Job& job, const Catalog& catalog) const {
  const auto is_ours = [&](const auto& named) { return named.second.job == job.id; };
  if (job.phases.empty() || std::ranges::any_of(find_table(catalog, job.table).indexes, is_ours))
    return std::nullopt;
  return "its indexes were dropped, or another job took them over";
}

std::vector<CatalogEdit> SegmentJobKind::undo(const Job& job, const Catalog& catalog,
                                              const Failure& cause) const {
  std::vector<CatalogEdit> edits;
  for (Index& index : indexes_of(job, catalog))
    if (gives_up(index, cause))
      edits.emplace_back(
          PutIndex{.table = job.table, .index = made_inactive(std::move(index), cause.message)});
  return edits;
}

TaskResult SegmentJobKind::run(const Assignment& assignment, TaskContext& context) const {
  const auto scan = decode<IndexScan>(assignment.spec);
  if (is_zoned(scan.streams.at(0).def.kind)) return run_zone_task(assignment, scan, context);
  return assignment.phase == reduce_phase ? write_share(assignment, scan, context)
                                          : run_scan_task(assignment, context);
}

}  // namespace sidekey
