#include "jobs/sort/table_split.h"

#include "shared/codec/wire.h"
#include "shared/table/layer_keys.h"

namespace sidekey {
namespace {

constexpr uint64_t range_rows_max = 2'000'000;

}  // namespace

Phase plan_split(uint64_t rows, uint64_t range_rows_min, uint32_t slots) {
  const uint64_t count = std::min(
      rows / range_rows_min, std::max<uint64_t>(slots * ranges_per_slot, rows / range_rows_max));
  Phase split{.name = "split"};
  if (count > 1)
    split.tasks.push_back({.params = encode(TableSplit{.count = static_cast<uint32_t>(count)})});
  return split;
}

TaskResult run_split(const Assignment& assignment, const TableView& view, TaskContext& context) {
  auto split = decode<TableSplit>(assignment.task_params);
  FileCache files(context.store());
  split.ranges = split_rows(files, view, split.count);
  return {.summary = encode(split)};
}

Phase plan_ranges(std::string name, const Phase& split, uint64_t rows, bool last) {
  Phase phase{.name = std::move(name),
              .throttled = true,
              .rows = rows,
              .percent_of_rest = last ? 100U : 0U};
  const auto ranges = split.tasks.empty()
                          ? std::vector<KeyRange>(1)
                          : decode<TableSplit>(result_of(split.tasks[0]).summary).ranges;
  for (const KeyRange& range : ranges) phase.tasks.push_back({.params = encode(range)});
  return phase;
}

void require_all_rows_read(const Phase& ranges) {
  if (committed_rows(ranges) != ranges.rows)
    fail(ErrorKind::corrupt, "the scan read {} rows of layers that were written with {}",
         committed_rows(ranges), ranges.rows);
}

}  // namespace sidekey
