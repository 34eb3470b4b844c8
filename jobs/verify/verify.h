#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Twins: verify.capnp.
struct Difference {
  std::string problem;  // missing, extra or wrong
  std::string row;
};

struct IndexVerdict {
  std::string index;
  uint64_t entries = 0;  // That the table calls for.
  uint64_t missing = 0;
  uint64_t extra = 0;
  uint64_t wrong = 0;
  std::vector<Difference> examples;  // The first few.
};

// The job's output.
struct VerifyReport {
  std::vector<IndexVerdict> indexes;
};

// Makes each segment of the indexes of an IndexNames afresh, and compares it both ways with what
// is stored. No names means every built index. It also checks every file of the table itself.
const JobKind& verify_kind();

}  // namespace sidekey
