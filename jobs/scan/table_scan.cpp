#include "jobs/scan/table_scan.h"

#include <algorithm>

#include "jobs/scan/scan.capnp.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(SplitParams)

namespace {

// Several ranges a slot keep all slots busy to the end of the phase.
constexpr uint64_t ranges_per_slot = 4;
constexpr uint64_t range_rows_max = 2'000'000;

}  // namespace

Phase plan_split(std::optional<uint64_t> rows, uint64_t range_rows_min, uint32_t slots) {
  uint64_t ranges = slots * ranges_per_slot;
  if (rows) ranges = std::min(*rows / range_rows_min, std::max(ranges, *rows / range_rows_max));
  Phase split{.name = "split"};
  if (!rows || ranges > 1)
    split.tasks.push_back({.params = encode(SplitParams{.ranges = static_cast<uint32_t>(ranges)})});
  return split;
}

Phase split_from_catalog(Phase split, const TableSnapshot& table, uint64_t after) {
  auto ranges = table.ranges_at_files(after, decode<SplitParams>(split.tasks.at(0).params).ranges);
  if (ranges.empty()) return split;
  return {.name = split.name, .params = encode(Survey{.ranges = std::move(ranges)})};
}

TaskResult run_split(const Assignment& assignment, const TableSnapshot& table, TaskContext& context,
                     SurveyRequest request) {
  request.ranges = decode<SplitParams>(assignment.task_params).ranges;
  return table.survey(request, context);
}

Survey survey_of(const Phase& split) {
  if (!split.params.empty()) return decode<Survey>(split.params);
  if (split.tasks.empty()) return {.ranges = {KeyRange()}};
  return decode<Survey>(result_of(split.tasks[0]).summary);
}

Phase plan_ranges(std::string name, const Phase& split, std::optional<uint64_t> rows, bool last) {
  Phase phase{.name = std::move(name),
              .throttled = true,
              .rows = rows.value_or(0),
              .percent_of_rest = last ? 100U : 0U};
  for (const DataFile& listing : output_files(split)) phase.params = encode(listing);
  for (const KeyRange& range : survey_of(split).ranges)
    phase.tasks.push_back({.params = encode(range)});
  return phase;
}

std::optional<DataFile> listing_of(const Assignment& assignment) {
  if (assignment.phase_params.empty()) return std::nullopt;
  return decode<DataFile>(assignment.phase_params);
}

void require_all_rows_read(const Phase& ranges, std::optional<uint64_t> rows) {
  if (rows && committed_rows(ranges) != *rows)
    fail(ErrorKind::corrupt, "the scan read {} rows of layers that were written with {}",
         committed_rows(ranges), *rows);
}

std::optional<DataFile> listing_read(const Phase& split, const Phase& ranges) {
  if (ranges.params.empty()) return std::nullopt;
  auto listing = decode<DataFile>(ranges.params);
  if (output_files(split).at(0).name != listing.name)
    fail_damaged(listing.name, "the job's list of files was lost");
  return listing;
}

}  // namespace sidekey
