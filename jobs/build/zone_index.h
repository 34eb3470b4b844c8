#pragma once

#include <variant>

#include "indexes/requests.h"
#include "jobs/job_kind.h"

namespace sidekey {

// Makes a zone index, or changes the partitions that it is for.
const JobKind& zone_index_kind();

}  // namespace sidekey
