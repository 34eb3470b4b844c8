// The phases that building, updating and verifying share: split the table, then map its rows to
// sorted entries. Twins: build.capnp.
#pragma once

#include "jobs/job_kind.h"
#include "jobs/scan/table_scan.h"
#include "jobs/shuffle/shuffle.h"

namespace sidekey {

// One segment of an index: the entries, at version `through` and at `time_ms`, of the rows that
// changed after version `after`.
struct ScanStream {
  IndexDef def;
  uint64_t after = 0;
  uint64_t through = 0;
  int64_t time_ms = 0;
  // Only a verify sets the last three. They are the files, listing and left_out of the segment that
  // the entries are compared with.
  std::vector<DataFile> stored;
  std::optional<DataFile> listing;
  std::vector<uint32_t> left_out;
};

// The job's spec. It has what a scan needs of the table, and the segments to make.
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

// Fills in what `scan` needs of the table.
Admission admit_scan(const Table& table, IndexScan scan);

// The table as it was when the job was admitted, without its columns and indexes.
Table table_of(const IndexScan& scan);

// The stored rows that the phase after `split` will go through, if the catalog tells.
std::optional<uint64_t> rows_to_scan(const IndexScan& scan);

// The next of the phases `split`, `map`, any number of `merge`, and `reduce_name`, or nothing after
// them. The last has a Share for each task. Its params are a MapSummary if the map tasks could have
// left rows out.
std::optional<Phase> plan_scan_phase(const Job& job, const IndexScan& scan,
                                     const Planning& planning, const std::string& reduce_name);

// REQUIRES: a task of `split` or `map`.
TaskResult run_scan_task(const Assignment& assignment, TaskContext& context);

}  // namespace sidekey
