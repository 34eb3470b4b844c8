#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Twin: compact.capnp.
struct CompactRequest {
  bool thorough = false;  // Merge the longest run that may be merged, whatever its sizes.
};

// Merges neighbouring layers, which changes no answer.
const JobKind& compact_kind();

}  // namespace sidekey
