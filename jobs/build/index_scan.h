// The phases that `build` and `verify` share: split the table, then map its rows to sorted entries.
// Twins: build.capnp.
#pragma once

#include "jobs/job_kind.h"
#include "jobs/sort/shuffle.h"

namespace sidekey {

// The job's spec: one version of a table, and the indexes to make of it. Stream n is index n.
struct IndexScan {
  std::vector<ColumnDef> row_key;
  uint64_t version = 0;
  std::vector<Layer> layers;
  std::vector<Index> indexes;
};

struct TableSplit {
  uint32_t count = 0;
  std::vector<KeyRange> ranges;
};

constexpr uint32_t split_phase = 0;
constexpr uint32_t map_phase = 1;
constexpr uint32_t reduce_phase = 2;

Admission admit_scan(const Table& table, std::vector<Index> indexes);

// The next of the three phases; the last gets the name `reduce_name`, and a Share for each task.
Phase plan_scan_phase(const Job& job, uint32_t slots, std::string reduce_name);

// REQUIRES: a task of the split or the map phase.
TaskResult run_scan_task(const Assignment& assignment, TaskContext& context);

}  // namespace sidekey
