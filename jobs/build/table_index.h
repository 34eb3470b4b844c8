#pragma once

#include "indexes/table/definition.h"
#include "jobs/job_kind.h"

namespace sidekey {

// Builds or edits the table index of a TableIndexRequest.
const JobKind& table_index_kind();

}  // namespace sidekey
