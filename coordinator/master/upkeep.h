#pragma once

#include "coordinator/master/job_driver.h"

namespace sidekey {

// Starts the jobs that tables need of their own accord: compactions and index updates.
class Upkeep {
 public:
  Upkeep(const State& state, JobDriver& jobs, const JobKinds& kinds)
      : state_(state), jobs_(jobs), kinds_(kinds) {}

  void on_job_ended(JobId id, Millis now);
  void start_due_jobs(Millis now);

 private:
  const State& state_;
  JobDriver& jobs_;
  const JobKinds& kinds_;
  uint64_t seen_revision_ = 0;
  Millis next_full_look_{};
  std::map<std::pair<std::string, std::string>, Millis> resting_;  // By table and kind.
};

}  // namespace sidekey
