// Twins: profile.capnp.
#pragma once

#include "jobs/job_kind.h"
#include "shared/rpc/job_requests.h"

namespace sidekey {

// A profile is in every snapshot. Of a wider table, the first columns are taken.
constexpr size_t profile_columns_max = 5000;

// The job's spec.
struct ProfileSpec {
  Table table;  // Without its indexes.
  int64_t time_ms = 0;
  std::vector<ColumnDef> columns;
};

// A scan task's TaskResult::summary.
struct ScannedRows {
  uint64_t live = 0;
};

// Sketches every column of each range of the table, and merges the sketches.
const JobKind& profile_kind();

}  // namespace sidekey
