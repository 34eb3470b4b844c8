// Changes to the catalog that need no task. They are jobs, so that a retry finds its first outcome.
#pragma once

#include "jobs/job_kind.h"
#include "shared/rpc/job_requests.h"

namespace sidekey {

const JobKind& alter_kind();

}  // namespace sidekey
