#pragma once

#include "coordinator/master/outbox.h"
#include "coordinator/master/roster.h"

namespace sidekey {

// Tells clients how jobs stand.
class JobWatch {
 public:
  JobWatch(const State& state, const Roster& roster, Outbox& outbox)
      : state_(state), roster_(roster), outbox_(outbox) {}

  JobStatus status(const Job& job, WatchJob parts, Millis now);

  void watch(PeerId peer, uint64_t request, WatchJob watch, Millis now);
  // Answers those whose job has ended, or who have waited their moment.
  void answer(Millis now);
  void on_job_ended(JobId job) { paces_.erase(job); }

 private:
  struct Watcher {
    PeerId peer;
    uint64_t request;
    WatchJob watch;
    Millis due;
  };
  // Where a phase stood when this master first looked.
  struct Pace {
    uint32_t phase = 0;
    Millis since{};
    double share = 0;
  };

  int64_t estimate_ms(JobId job, Pace current);

  const State& state_;
  const Roster& roster_;
  Outbox& outbox_;
  std::vector<Watcher> watchers_;
  std::map<JobId, Pace> paces_;
};

}  // namespace sidekey
