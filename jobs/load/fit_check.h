// Whether a new layer's rows fit the indexes that will have to take them in.
#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// The phase's params. Twin: load.capnp.
struct FitCheck {
  std::vector<ColumnDef> row_key;
  std::vector<IndexDef> indexes;
};

// Nothing if no kept-up index of `table` could refuse a row, or if `last` has checked the same
// ones.
std::optional<Phase> plan_fit_check(const Table& table, const Layer& layer, const Phase& last);
TaskResult run_fit_check(const Assignment& assignment, TaskContext& context);

}  // namespace sidekey
