#pragma once

#include <set>

#include "coordinator/core/state.h"
#include "shared/base/clock.h"

namespace sidekey {

// Chooses the task to grant next. It is told the time, and what it remembers is only advice, so a
// new master starts with an empty one.
class Scheduler {
 public:
  // A task that nothing runs. Jobs take turns.
  std::optional<TaskRef> next_task(const State& state, Millis now, bool upkeep_only = false);
  // Attempts that have run so much longer than their phase's others that a copy may finish first.
  std::vector<AttemptId> stragglers(const State& state, Millis now);

  void granted(AttemptId attempt, Millis now) { granted_[attempt] = now; }
  void committed(AttemptId attempt, TaskRef task, Millis now);
  // The task needs another attempt, from `when` on.
  void retry(TaskRef task, Millis when);
  // Attempts of the job have ended, and any of its tasks may need another.
  void rewind(JobId job) { cursors_.erase(job); }
  void job_ended(JobId job);
  // A held job gets no attempt.
  void hold(JobId job) { held_.insert(job); }
  void release(JobId job) { held_.erase(job); }

 private:
  // No task before it can be granted.
  struct Cursor {
    uint32_t phase = 0;
    uint32_t task = 0;

    auto operator<=>(const Cursor&) const = default;
  };
  struct Durations {
    Millis total{};
    int64_t count = 0;
  };

  std::optional<TaskRef> next_of(const Job& job);

  std::map<JobId, Cursor> cursors_;
  JobId last_served_ = 0;
  std::set<JobId> held_;
  std::map<TaskRef, Millis> resting_;
  std::map<AttemptId, Millis> granted_;
  std::map<std::pair<JobId, uint32_t>, Durations> durations_;  // By phase.
};

}  // namespace sidekey
