#include "coordinator/core/scheduler.h"

namespace sidekey {
namespace {

// Below this, a copy costs more than the wait that it could save.
constexpr Millis straggler_age_min{2000};
constexpr int straggler_ratio = 3;

}  // namespace

std::optional<TaskRef> Scheduler::next_of(const Job& job) {
  const uint32_t phase = open_phase(job);
  if (job.state != JobState::running || job.pause != Pause::none || phase == job.phases.size())
    return std::nullopt;
  Cursor& cursor = cursors_[job.id];
  if (cursor.phase != phase) cursor = {.phase = phase};
  for (const std::vector<Task>& tasks = job.phases[phase].tasks; cursor.task < tasks.size();
       ++cursor.task) {
    const TaskRef ref{.job = job.id, .phase = phase, .task = cursor.task};
    if (!tasks[ref.task].commit && tasks[ref.task].running == 0 && !resting_.contains(ref))
      return ref;
  }
  return std::nullopt;
}

std::optional<TaskRef> Scheduler::next_task(const State& state, Millis now, bool upkeep_only) {
  std::erase_if(resting_, [&](const auto& resting) {
    const auto& [task, until] = resting;
    if (until > now) return false;
    if (const auto cursor = cursors_.find(task.job); cursor != cursors_.end())
      cursor->second = std::min(cursor->second, {.phase = task.phase, .task = task.task});
    return true;
  });
  auto job = state.jobs.upper_bound(last_served_);
  for (size_t tried = 0; tried < state.jobs.size(); ++tried, ++job) {
    if (job == state.jobs.end()) job = state.jobs.begin();
    if ((upkeep_only && !job->second.upkeep) || held_.contains(job->first)) continue;
    if (const auto task = next_of(job->second)) {
      last_served_ = task->job;
      return task;
    }
  }
  return std::nullopt;
}

std::vector<AttemptId> Scheduler::stragglers(const State& state, Millis now) {
  std::erase_if(granted_,
                [&](const auto& granted) { return !state.attempts.contains(granted.first); });
  std::vector<AttemptId> slow;
  for (const auto& [id, attempt] : state.attempts) {
    // An attempt from an earlier term is timed from this one's start.
    const Millis age = now - granted_.try_emplace(id, now).first->second;
    const Job& job = state.jobs.at(attempt.task.job);
    const auto others = durations_.find({job.id, attempt.task.phase});
    if (others == durations_.end() || task_at(state, attempt.task).running > 1 ||
        attempt.task.phase != open_phase(job))
      continue;
    if (age >
        std::max(straggler_age_min, straggler_ratio * others->second.total / others->second.count))
      slow.push_back(id);
  }
  return slow;
}

void Scheduler::committed(AttemptId attempt, TaskRef task, Millis now) {
  const auto granted = granted_.extract(attempt);
  if (granted.empty()) return;
  Durations& durations = durations_[{task.job, task.phase}];
  durations.total += now - granted.mapped();
  ++durations.count;
}

void Scheduler::retry(TaskRef task, Millis when) { resting_[task] = when; }

void Scheduler::job_ended(JobId job) {
  cursors_.erase(job);
  std::erase_if(durations_, [&](const auto& phase) { return phase.first.first == job; });
}

}  // namespace sidekey
