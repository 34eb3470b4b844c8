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
  std::map<std::tuple<uint64_t, uint64_t, int64_t>, Pass> by_version;
  for (uint32_t number = 0; number < scan.streams.size(); ++number) {
    const ScanStream& stream = scan.streams[number];
    const TableView all{
        .families = scan.families, .layers = scan.layers, .time_ms = stream.time_ms};
    const auto pass = by_version
                          .try_emplace({stream.after, stream.through, stream.time_ms},
                                       all.through(stream.through), stream.after)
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
uint64_t read_rows(const Pass& pass, const Selection& selection, const KeyRange& range,
                   TaskContext& context, const BatchVisitor& visit) {
  FileCache files(context.store());
  TableReader reader(files, pass.view, selection);
  if (pass.after == 0) {
    reader.scan(range, visit);
    return reader.rows_passed();
  }
  return LayerKeys(files, pass.changed())
      .for_each(range, [&](std::span<const std::string_view> keys) { reader.fetch(keys, visit); });
}

void map_pass(const IndexScan& scan, const Pass& pass, const KeyRange& range, TaskContext& context,
              TaskResult& result, MapSummary& summary) {
  Selection selection;
  for (const uint32_t stream : pass.streams)
    select_index_cells(scan.streams[stream].def, selection);
  // The other third is for pages, encoded batches and write buffers.
  const size_t memory_each = context.memory_bytes() * 2 / 3 / pass.streams.size();
  std::deque<EntryEncoder> encoders;
  std::deque<Sorter> sorters;
  for (const uint32_t stream : pass.streams) {
    encoders.emplace_back(scan.streams[stream].def, selection, scan.row_key);
    sorters.emplace_back(context, stream, memory_each, /*sample_tails=*/true);
  }

  result.rows += read_rows(pass, selection, range, context, [&](const Batch& batch, Rows rows) {
    context.advance(rows.size());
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
  });
  for (const uint32_t stream : pass.streams) {
    summary.streams[stream].samples = sorters.front().finish(result.files);
    sorters.pop_front();
  }
}

}  // namespace

Admission admit_scan(const Table& table, std::vector<ScanStream> streams, uint64_t range_rows_min) {
  Admission admission{.inputs = file_names(table.layers), .generation = table.generation};
  for (const ScanStream& stream : streams)
    for (const DataFile& file : stream.stored) admission.inputs.push_back(file.name);
  admission.spec = encode(IndexScan{.row_key = table.schema.key,
                                    .families = table.schema.families,
                                    .layers = table.layers,
                                    .streams = std::move(streams),
                                    .range_rows_min = range_rows_min});
  return admission;
}

Phase plan_scan_phase(const Job& job, uint32_t slots, std::string reduce_name) {
  const auto scan = decode<IndexScan>(job.spec);
  const uint64_t rows = rows_to_scan(scan);
  if (job.phases.size() == split_phase) return plan_split(rows, scan.range_rows_min, slots);
  if (job.phases.size() == map_phase) return plan_ranges("map", job.phases[split_phase], rows);

  const Phase& map = job.phases[map_phase];
  require_all_rows_read(map);
  Phase reduce{.name = std::move(reduce_name), .rows = total_rows(output_files(map))};
  for (const Share& share : plan_shares(summarise(map, scan.streams.size()), slots))
    reduce.tasks.push_back({.params = encode(share)});
  return reduce;
}

TaskResult run_scan_task(const Assignment& assignment, TaskContext& context) {
  const auto scan = decode<IndexScan>(assignment.spec);
  const std::vector<Pass> passes = passes_of(scan);
  if (assignment.phase == split_phase)
    return run_split(assignment, passes.at(0).changed(), context);
  TaskResult result;
  MapSummary summary{.streams = std::vector<StreamSummary>(scan.streams.size())};
  for (const Pass& pass : passes)
    map_pass(scan, pass, decode<KeyRange>(assignment.task_params), context, result, summary);
  result.summary = encode(summary);
  return result;
}

}  // namespace sidekey
