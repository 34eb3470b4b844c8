#pragma once

#include <atomic>

#include "jobs/job_kind.h"
#include "worker/executor.h"

namespace sidekey {

// One attempt on a worker. run() is called on a task thread, and the rest on the actor's.
class RunningAttempt final : private TaskContext {
 public:
  RunningAttempt(TaskResources resources, FileOwner owner, const Clock& clock, Executor& executor)
      : TaskContext(resources, owner), id_(owner.number), clock_(clock), executor_(executor) {}

  void run(const JobKinds& kinds, const Assignment& assignment);

  void set_rate(uint64_t rows_per_second_max) { rate_ = rows_per_second_max; }
  void stop() { stopped_ = true; }
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] AttemptReport report() const;

 private:
  void advance(uint64_t rows) override;
  void remove_files(const std::vector<DataFile>& offered);

  AttemptId id_;
  const Clock& clock_;
  Executor& executor_;
  std::atomic<uint64_t> rate_ = 0;
  std::atomic<uint64_t> rows_ = 0;
  std::atomic<uint64_t> busy_ms_ = 0;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> finished_ = false;  // Publishes the next two.
  std::optional<TaskResult> result_;
  std::optional<Failure> failure_;

  double rows_owed_ = 0;  // Rows taken ahead of the rate.
  Millis paid_until_{};
};

}  // namespace sidekey
