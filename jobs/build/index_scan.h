// The phases that building, updating and verifying share: split the table, then map its rows to
// sorted entries. Twins: build.capnp.
#pragma once

#include "jobs/job_kind.h"
#include "jobs/scan/table_scan.h"
#include "jobs/sort/shuffle.h"

namespace sidekey {

// One segment of an index: the entries, at version `through` and at `time_ms`, of the rows that
// changed after version `after`.
struct ScanStream {
  IndexDef def;
  uint64_t after = 0;
  uint64_t through = 0;
  int64_t time_ms = 0;
  std::vector<DataFile> stored;     // For a verify to compare them with.
  std::optional<DataFile> listing;  // Likewise, with the next, as the segment has them.
  std::vector<uint32_t> left_out;
};

// The job's spec.
struct IndexScan {
  std::vector<ColumnDef> row_key;
  std::vector<Family> families;
  std::vector<Layer> layers;
  std::vector<ScanStream> streams;
  uint64_t range_rows_min = 1;
  std::optional<Attachment> attached;
  // Of the one index that is updated, where a task works out what can stay of it.
  std::vector<Segment> standing;
  std::vector<Index> zoned;  // For a verify.
};

// The table as the stream sees it.
TableSource source_of(const IndexScan& scan, const ScanStream& stream);

constexpr uint32_t split_phase = 0;
constexpr uint32_t map_phase = 1;
constexpr uint32_t reduce_phase = 2;

// Fills in what `scan` needs of the table.
Admission admit_scan(const Table& table, IndexScan scan);

// The next of the three phases; the last gets the name `reduce_name`, and a Share for each task.
// On an attached table its params are a MapSummary, for the files that were left out.
Phase plan_scan_phase(const Job& job, uint32_t slots, std::string reduce_name);

// REQUIRES: a task of the split or the map phase.
TaskResult run_scan_task(const Assignment& assignment, TaskContext& context);

// The segments of an attached table's index, once the job's listing has become `made`.
std::vector<Segment> attached_segments(const Job& job, Segment made);

}  // namespace sidekey
