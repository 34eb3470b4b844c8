#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Makes `layer` the table's only one, under `schema`, creating the table if need be.
//
// Its jobs are then cancelled. Its indexes take on the new types and start over with no entries,
// which keeps them exact: every row has changed since, until an update catches up.
PutTable new_generation(const Planning& planning, const std::string& table, Schema schema,
                        Layer layer);

}  // namespace sidekey
