// Bugs of the product that seeds find, and that are excused until they are fixed. Each excuse goes
// with its bug. Both come from running a committed task again on an attached table, where that can
// give another result than the later phases were planned with.
#pragma once

#include "jobs/verify/verify.h"
#include "test/simulation/client.h"
#include "test/simulation/disk.h"

namespace sidekey::sim {

// One misread of a job's listing makes the master list the files again. The later phases still name
// the first listing, so the job fails.
inline bool failed_by_a_redone_listing(const JobStatus& job, const Disk& disk) {
  const size_t start = job.message.find("data/");
  if (start == std::string::npos) return false;
  const std::string name = job.message.substr(start, job.message.find(' ', start) - start);
  return name.ends_with(".listing") && disk.was_misread(name);
}

// A map task that runs again leaves out a file that has changed meanwhile. The comparison was
// planned without knowing that, and takes the file's entries for extra ones.
inline bool may_have_verified_a_changed_file(const JobStatus& verify, const IndexVerdict& verdict,
                                             Client& client) {
  return verify.tasks_redone > 0 && verdict.extra > 0 && verdict.missing + verdict.wrong == 0 &&
         client.table(verify.table).attached;
}

}  // namespace sidekey::sim
