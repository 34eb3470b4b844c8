#pragma once

#include <functional>

#include "coordinator/log/journal.h"
#include "jobs/job_kind.h"

namespace sidekey {

// Starts, advances and ends jobs, by asking their kinds and logging the answers.
class JobDriver {
 public:
  JobDriver(Journal& journal, const JobKinds& kinds) : journal_(journal), kinds_(kinds) {}

  // The job that an earlier try of the request made, or that the same command left running.
  std::optional<JobId> continue_job(const Submit& submit);
  JobId start(const Submit& submit);

  // Moves on each job whose tasks have all committed. `count_slots` is called only to plan.
  void advance_all(const std::function<uint32_t()>& count_slots);
  // Does nothing to a job that has ended.
  void abort(JobId id, JobState state, const std::string& message);

  // The jobs that have ended since the last call.
  std::vector<JobId> take_ended() { return std::exchange(ended_, {}); }

 private:
  void advance(JobId id, const std::function<uint32_t()>& count_slots);
  void end(EndJob record);

  Journal& journal_;
  const JobKinds& kinds_;
  std::vector<JobId> ended_;
};

// Refuses an unknown id.
const Job& find_job(const State& state, JobId id);

}  // namespace sidekey
