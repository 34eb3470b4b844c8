#include "jobs/build/index_scan.h"

#include <deque>

#include "indexes/global/entry_encoder.h"
#include "jobs/sort/sorter.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

constexpr uint64_t ranges_per_slot = 4;
constexpr uint64_t range_rows_max = 2'000'000;

uint64_t scanned_rows(const IndexScan& scan) {
  uint64_t rows = 0;
  for (const Layer& layer : scan.layers) rows += layer.rows;
  return rows;
}

TaskResult map_range(const IndexScan& scan, const KeyRange& range, TaskContext& context) {
  Selection selection;
  for (const Index& index : scan.indexes) select_index_cells(index.def, selection);
  // The other third is for pages, encoded batches and write buffers.
  const size_t memory_each = context.memory_bytes() * 2 / 3 / scan.indexes.size();
  std::deque<EntryEncoder> encoders;
  std::deque<Sorter> sorters;
  for (const Index& index : scan.indexes) {
    encoders.emplace_back(index.def, selection, scan.row_key);
    sorters.emplace_back(context, sorters.size(), memory_each, /*sample_tails=*/true);
  }

  TaskResult result;
  MapSummary summary{.streams = std::vector<StreamSummary>(sorters.size())};
  TableReader(context.store(), scan.layers, selection)
      .scan(range, [&](const Batch& batch, Rows rows) {
        context.advance(rows.size());
        for (size_t i = 0; i < sorters.size(); ++i) {
          Sorter& sorter = sorters[i];
          uint64_t sum = 0;
          for (const Entry& entry : encoders[i].encode(batch, rows)) {
            sum += entry_checksum(entry.key, entry.value);
            sorter.add(entry.key, entry.columns_size, entry.value);
          }
          summary.streams[i].checksum += sum;
        }
        result.rows += rows.size();
        return true;
      });
  for (StreamSummary& stream : summary.streams) {
    stream.samples = sorters.front().finish(result.files);
    sorters.pop_front();
  }
  result.summary = encode(summary);
  return result;
}

}  // namespace

Admission admit_scan(const Table& table, std::vector<Index> indexes) {
  const IndexScan scan{.row_key = table.schema.key,
                       .version = table.version,
                       .layers = table.layers,
                       .indexes = std::move(indexes)};
  Table read{.layers = table.layers};
  for (const Index& index : scan.indexes) read.indexes[index.def.name] = index;
  return {.spec = encode(scan), .inputs = file_names(read)};
}

Phase plan_scan_phase(const Job& job, uint32_t slots, std::string reduce_name) {
  const auto scan = decode<IndexScan>(job.spec);
  const uint64_t rows = scanned_rows(scan);
  if (job.phases.size() == split_phase) {
    const auto count =
        static_cast<uint32_t>(std::max(slots * ranges_per_slot, rows / range_rows_max));
    return {.name = "split", .tasks = {{.params = encode(TableSplit{.count = count})}}};
  }
  if (job.phases.size() == map_phase) {
    Phase map{.name = "map", .throttled = true, .rows = rows};
    const auto split = decode<TableSplit>(result_of(job.phases[split_phase].tasks[0]).summary);
    for (const KeyRange& range : split.ranges) map.tasks.push_back({.params = encode(range)});
    return map;
  }
  const Phase& map = job.phases[map_phase];
  if (committed_rows(map) != rows)
    fail(ErrorKind::corrupt, "the scan read {} rows of a table that was written with {}",
         committed_rows(map), rows);
  Phase reduce{.name = std::move(reduce_name), .rows = rows * scan.indexes.size()};
  for (const Share& share : plan_shares(summarise(map, scan.indexes.size()), slots))
    reduce.tasks.push_back({.params = encode(share)});
  return reduce;
}

TaskResult run_scan_task(const Assignment& assignment, TaskContext& context) {
  const auto scan = decode<IndexScan>(assignment.spec);
  if (assignment.phase == map_phase)
    return map_range(scan, decode<KeyRange>(assignment.task_params), context);
  auto split = decode<TableSplit>(assignment.task_params);
  split.ranges = TableReader(context.store(), scan.layers, {}).split(split.count);
  return {.summary = encode(split)};
}

}  // namespace sidekey
