#pragma once

#include "jobs/job_kind.h"
#include "shared/rpc/job_requests.h"

namespace sidekey {

// Adds a segment to built indexes, for the rows that changed since their last. To keep segments
// few, it also redoes the rows of those that are not much larger, and replaces them.
const JobKind& update_kind();

}  // namespace sidekey
