#pragma once

#include "coordinator/master/job_driver.h"

namespace sidekey {

// Starts the jobs that tables need of their own accord: compactions and index updates.
//
// A kind that fails on a table, before or after its job has started, rests for that table alone.
class Upkeep {
 public:
  Upkeep(const State& state, JobDriver& jobs, const JobKinds& kinds)
      : state_(state), jobs_(jobs), kinds_(kinds) {}

  void on_job_ended(JobId id, Millis now);
  void start_due_jobs(Millis now);

 private:
  using TableAndKind = std::pair<std::string, std::string>;

  void start_if_due(const Table& table, const std::string& kind, Millis now);

  const State& state_;
  JobDriver& jobs_;
  const JobKinds& kinds_;
  uint64_t seen_revision_ = 0;
  Millis next_full_look_{};
  std::map<TableAndKind, Millis> resting_until_;
  // Why the last try could not start a job. The same reason is not logged twice in a row.
  std::map<TableAndKind, std::string> obstacles_;
};

}  // namespace sidekey
