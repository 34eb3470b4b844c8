#include "jobs/build/index_scan.h"

#include <deque>

#include "indexes/global/entry_encoder.h"
#include "jobs/sort/sorter.h"
#include "jobs/sort/table_split.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/table/layer_keys.h"

namespace sidekey {
namespace {

// The streams that one reading of the table serves.
struct Pass {
  TableView view;
  uint64_t after;
  std::vector<uint32_t> streams;

  [[nodiscard]] TableView changed() const { return view.after(after); }
};

std::vector<Pass> passes_of(const IndexScan& scan) {
  std::map<std::tuple<uint64_t, uint64_t, int64_t, std::string>, Pass> by_version;
  for (uint32_t number = 0; number < scan.streams.size(); ++number) {
    const ScanStream& stream = scan.streams[number];
    const auto pass = by_version
                          .try_emplace({stream.after, stream.through, stream.time_ms,
                                        stream.listing ? stream.listing->name : ""},
                                       source_of(scan, stream).view, stream.after)
                          .first;
    pass->second.streams.push_back(number);
  }
  std::vector<Pass> passes;
  passes.reserve(by_version.size());
  for (auto& [version, pass] : by_version) passes.push_back(std::move(pass));
  return passes;
}

uint64_t rows_to_scan(const IndexScan& scan) {
  uint64_t rows = 0;
  for (const Pass& pass : passes_of(scan)) rows += pass.changed().stored_rows();
  return rows;
}

// Returns the stored rows that it went through.
uint64_t read_changed_rows(const Pass& pass, const Selection& selection, const KeyRange& range,
                           TaskContext& context, const BatchVisitor& visit) {
  FileCache files(context.store());
  TableReader reader(files, pass.view, selection);
  return LayerKeys(files, pass.changed())
      .for_each(range, [&](std::span<const std::string_view> keys) {
        reader.fetch(keys, [&](const Batch& batch, Rows rows) {
          context.advance(rows.size());
          return visit(batch, rows);
        });
      });
}

void map_pass(const IndexScan& scan, const Pass& pass, const Assignment& assignment,
              TaskContext& context, TaskResult& result, MapSummary& summary) {
  const ScanStream& first = scan.streams[pass.streams[0]];
  RangeScanner scanner(source_of(scan, first), assignment, context, first.listing);
  Selection selection;
  for (const uint32_t stream : pass.streams)
    select_index_cells(scan.streams[stream].def, selection);
  // The other third is for pages, encoded batches and write buffers.
  const size_t memory_each = context.memory_bytes() * 2 / 3 / pass.streams.size();
  std::deque<EntryEncoder> encoders;
  std::deque<Sorter> sorters;
  for (const uint32_t stream : pass.streams) {
    encoders.emplace_back(scan.streams[stream].def, selection, scan.row_key)
        .describe_rows_with([&](std::string_view key) { return scanner.describe_row(key); });
    sorters.emplace_back(context, stream, memory_each, /*sample_tails=*/true);
  }

  const auto map_rows = [&](const Batch& batch, Rows rows) {
    for (size_t i = 0; i < sorters.size(); ++i) {
      Sorter& sorter = sorters[i];
      uint64_t sum = 0;
      for (const Entry& entry : encoders[i].encode(batch, rows)) {
        sum += entry_checksum(entry.key, entry.value);
        sorter.add(entry.key, entry.columns_size, entry.value);
      }
      summary.streams[pass.streams[i]].checksum += sum;
    }
    return true;
  };
  const auto range = decode<KeyRange>(assignment.task_params);
  result.rows += pass.after == 0 ? scanner.scan(range, selection, map_rows)
                                 : read_changed_rows(pass, selection, range, context, map_rows);
  for (const uint32_t stream : pass.streams) {
    summary.streams[stream].samples = sorters.front().finish(result.files);
    summary.streams[stream].left_out = scanner.changed_files();
    sorters.pop_front();
  }
}

}  // namespace

TableSource source_of(const IndexScan& scan, const ScanStream& stream) {
  const TableView all{.families = scan.families, .layers = scan.layers, .time_ms = stream.time_ms};
  return {.view = all.through(stream.through), .row_key = scan.row_key, .attached = scan.attached};
}

Admission admit_scan(const Table& table, IndexScan scan) {
  Admission admission{.inputs = file_names(table.layers), .generation = table.generation};
  for (const ScanStream& stream : scan.streams)
    admission.inputs.append_range(
        file_names({Segment{.files = stream.stored, .listing = stream.listing}}));
  admission.inputs.append_range(file_names(scan.standing));
  for (const Index& index : scan.zoned)
    admission.inputs.append_range(file_names(index.data.segments));
  scan.row_key = table.schema.key;
  scan.families = table.schema.families;
  scan.layers = table.layers;
  scan.attached = table.attached;
  admission.spec = encode(scan);
  return admission;
}

Phase plan_scan_phase(const Job& job, uint32_t slots, std::string reduce_name) {
  const auto scan = decode<IndexScan>(job.spec);
  const uint64_t rows = rows_to_scan(scan);
  const bool surveys = scan.attached && !scan.streams.empty();
  if (job.phases.size() == split_phase)
    return surveys ? plan_survey(slots) : plan_split(rows, scan.range_rows_min, slots);
  const Phase& split = job.phases[split_phase];
  if (job.phases.size() == map_phase)
    return surveys ? plan_surveyed_ranges("map", split) : plan_ranges("map", split, rows);

  const Phase& map = job.phases[map_phase];
  // An attached file's rows are counted against its footer as they are read.
  if (!surveys) require_all_rows_read(map);
  MapSummary mapped{.streams = summarise(map, scan.streams.size())};
  Phase reduce{.name = std::move(reduce_name), .rows = total_rows(output_files(map))};
  for (const Share& share : plan_shares(mapped.streams, slots))
    reduce.tasks.push_back({.params = encode(share)});
  for (StreamSummary& stream : mapped.streams) stream.samples.clear();
  if (surveys) reduce.params = encode(mapped);
  return reduce;
}

TaskResult run_scan_task(const Assignment& assignment, TaskContext& context) {
  const auto scan = decode<IndexScan>(assignment.spec);
  const std::vector<Pass> passes = passes_of(scan);
  if (assignment.phase == split_phase) {
    const ScanStream& first = scan.streams.at(0);
    if (!scan.attached) return run_split(assignment, passes.at(0).changed(), context);
    if (first.listing)
      return survey_again(*first.listing, decode<TableSplit>(assignment.task_params).count,
                          context);
    return run_split(assignment, source_of(scan, first), context,
                     {.index = &first.def, .standing = scan.standing});
  }
  TaskResult result;
  MapSummary summary{.streams = std::vector<StreamSummary>(scan.streams.size())};
  for (const Pass& pass : passes) map_pass(scan, pass, assignment, context, result, summary);
  result.summary = encode(summary);
  return result;
}

std::vector<Segment> attached_segments(const Job& job, Segment made) {
  const Phase& split = job.phases[split_phase];
  const Phase& map = job.phases[map_phase];
  std::vector<Segment> segments = decode<Survey>(result_of(split.tasks.at(0)).summary).kept;
  made.listing = listing_read(split, map);
  // An index of no files has a segment too, since one without any is due for an update.
  if (!map.tasks.empty() || segments.empty()) segments.push_back(std::move(made));
  return segments;
}

}  // namespace sidekey
