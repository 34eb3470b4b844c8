#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Twin: update.capnp.
struct UpdateRequest {
  std::vector<std::string> names;  // None means every built index. A zone index must come alone.
  bool rebuild = false;            // From all rows, which leaves one segment.
};

// Adds a segment to built indexes, for the rows that changed since their last. To keep segments
// few, it also redoes the rows of those that are not much larger, and replaces them.
const JobKind& update_kind();

}  // namespace sidekey
