#pragma once

#include "indexes/requests.h"
#include "jobs/job_kind.h"

namespace sidekey {

// Defines global indexes, and builds them all from one scan.
const JobKind& build_kind();

}  // namespace sidekey
