#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// The table with the columns of `newer`, and with what can stay of its indexes. A job that is
// working on one of those under its old columns must not publish it. An automatic job is therefore
// cancelled, and a user's makes this refuse.
PutTable refreshed_table(const Planning& planning, JobId job, const Table& table, Attachment newer);

// Takes a Drift, and records its columns in the catalog. It has no tasks.
const JobKind& refresh_kind();

}  // namespace sidekey
