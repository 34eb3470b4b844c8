// The phases that building, updating and verifying share: split the table, then map its rows to
// sorted entries. Twins: build.capnp.
#pragma once

#include "jobs/job_kind.h"
#include "jobs/sort/shuffle.h"

namespace sidekey {

// One segment of an index: the entries, at version `through` and at `time_ms`, of the rows that
// changed after version `after`.
struct ScanStream {
  IndexDef def;
  uint64_t after = 0;
  uint64_t through = 0;
  int64_t time_ms = 0;
  std::vector<DataFile> stored;  // For a verify to compare them with.
};

// The job's spec.
struct IndexScan {
  std::vector<ColumnDef> row_key;
  std::vector<Family> families;
  std::vector<Layer> layers;
  std::vector<ScanStream> streams;
  uint64_t range_rows_min = 1;
};

constexpr uint32_t split_phase = 0;
constexpr uint32_t map_phase = 1;
constexpr uint32_t reduce_phase = 2;

Admission admit_scan(const Table& table, std::vector<ScanStream> streams,
                     uint64_t range_rows_min = 1);

// The next of the three phases; the last gets the name `reduce_name`, and a Share for each task.
Phase plan_scan_phase(const Job& job, uint32_t slots, std::string reduce_name);

// REQUIRES: a task of the split or the map phase.
TaskResult run_scan_task(const Assignment& assignment, TaskContext& context);

}  // namespace sidekey
