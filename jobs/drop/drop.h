#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Drops the indexes of an IndexNames. It needs no task: once the catalog has let go of the files,
// the sweeper frees them.
const JobKind& drop_kind();

}  // namespace sidekey
