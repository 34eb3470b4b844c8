#pragma once

#include <set>
#include <span>

#include "coordinator/core/state.h"
#include "shared/base/clock.h"

namespace sidekey {

// Shares slots evenly among jobs. A free slot goes to the job that holds fewest, and where tasks
// are too long for that to even things out soon, a slot is taken from its attempt.
//
// Invariant: every job gets on. A job's last attempt gives way only to a job that has had little
// time so far, and the same task does so only a few times.
class FairShares {
 public:
  // A live attempt, and with it a slot.
  struct Holder {
    AttemptId attempt = 0;
    TaskRef task;
    Millis age{};
    bool throttled = false;
    bool movable = false;  // Another job could use its slot.
  };
  struct Handover {
    AttemptId from = 0;
    TaskRef to;
  };

  // `waiting` has the next task of each job that has one. REQUIRES: it is not empty.
  TaskRef pick(const State& state, std::span<const TaskRef> waiting);
  // A slot that must change hands now. Call it often while no slot is free.
  std::optional<Handover> overdue(std::span<const Holder> holders, std::span<const TaskRef> waiting,
                                  Millis now);

  void spent(JobId job, Millis slot_time);
  void job_ended(JobId job) { accounts_.erase(job); }

 private:
  struct Account {
    Millis spent{};  // Stops rising once the job is no newcomer.
    uint64_t last_turn = 0;
    std::optional<Millis> owed_since;
    std::multiset<TaskRef> interrupted;
  };

  const Holder* giver_for(JobId job, std::span<const Holder> holders,
                          std::map<JobId, size_t>& held);

  std::map<JobId, Account> accounts_;
  uint64_t turns_ = 0;
};

}  // namespace sidekey
