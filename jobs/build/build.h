#pragma once

#include "indexes/global/spec.h"
#include "jobs/job_kind.h"

namespace sidekey {

// Twins: build.capnp.
struct BuildRequest {
  IndexSpecs specs;  // Definitions, or only the names of INACTIVE indexes.
  bool define_only = false;
};

// Defines global indexes, and builds them all from one scan.
const JobKind& build_kind();

}  // namespace sidekey
