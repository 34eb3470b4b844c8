#pragma once

#include <set>

#include "coordinator/master/outbox.h"
#include "coordinator/master/roster.h"

namespace sidekey {

// Tells workers of the zone indexes that they may want in their caches: all of them when a worker
// joins, and a table's when a job has made or updated one.
class Preloader {
 public:
  Preloader(const State& state, const Roster& roster, Outbox& outbox)
      : state_(state), roster_(roster), outbox_(outbox) {}

  void on_job_ended(JobId job);
  void greet_new_workers(Millis now);

 private:
  void tell(const Table& table, const std::set<PeerId>& workers);

  const State& state_;
  const Roster& roster_;
  Outbox& outbox_;
  std::set<PeerId> greeted_;
  Millis next_look_{};
};

}  // namespace sidekey
