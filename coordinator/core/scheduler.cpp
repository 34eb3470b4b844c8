#include "coordinator/core/scheduler.h"

#include <algorithm>

namespace sidekey {
namespace {

// A second copy of a younger attempt costs more than the wait that it could save.
constexpr Millis straggler_age_min{2000};
constexpr int straggler_ratio = 3;
// A job that a full disk has paused runs one task now and then, as a trial. Trials are spaced out,
// since each fills the disk again for a moment and may waste a whole task's time.
constexpr Millis trial_interval_min{1000};
constexpr Millis trial_interval_max{30'000};

}  // namespace

bool Scheduler::may_run(const State& state, const Job& job, Millis now) const {
  if (job.state != JobState::running || job.pause == Pause::by_user || held_.contains(job.id))
    return false;
  if (job.pause == Pause::none) return true;
  const auto trial = trials_.find(job.id);
  const bool is_trial_due = trial == trials_.end() || trial->second.due <= now;
  const auto is_of_job = [&](const auto& each) { return each.second.task.job == job.id; };
  return is_trial_due && std::ranges::none_of(state.attempts, is_of_job);
}

std::optional<TaskRef> Scheduler::next_of(const Job& job) {
  const uint32_t phase = open_phase(job);
  if (phase == job.phases.size()) return std::nullopt;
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

std::vector<TaskRef> Scheduler::waiting_tasks(const State& state, Millis now, bool upkeep_only) {
  std::erase_if(resting_, [&](const auto& resting) {
    const auto& [task, until] = resting;
    if (until > now) return false;
    if (const auto cursor = cursors_.find(task.job); cursor != cursors_.end())
      cursor->second = std::min(cursor->second, {.phase = task.phase, .task = task.task});
    return true;
  });
  std::vector<TaskRef> waiting;
  for (const auto& [id, job] : state.jobs) {
    if ((upkeep_only && !job.upkeep) || !may_run(state, job, now)) continue;
    if (const auto task = next_of(job)) waiting.push_back(*task);
  }
  return waiting;
}

std::optional<TaskRef> Scheduler::next_task(const State& state, Millis now, bool upkeep_only) {
  const std::vector<TaskRef> waiting = waiting_tasks(state, now, upkeep_only);
  if (waiting.empty()) return std::nullopt;
  return shares_.pick(state, waiting);
}

std::optional<FairShares::Handover> Scheduler::overdue(
    const State& state, Millis now, const std::function<bool(const std::string&)>& usable) {
  std::vector<TaskRef> waiting = waiting_tasks(state, now, /*upkeep_only=*/false);
  // Upkeep has slots of its own, so it neither takes any nor gives any up.
  std::erase_if(waiting, [&](TaskRef task) {
    const Job& job = state.jobs.at(task.job);
    return job.upkeep || job.pause != Pause::none;
  });
  const auto runs = [](const auto& each) { return each.second.state == JobState::running; };
  std::vector<FairShares::Holder> holders;
  if (!waiting.empty() && std::ranges::count_if(state.jobs, runs) > 1) {
    for (const auto& [id, attempt] : state.attempts) {
      const Job& job = state.jobs.at(attempt.task.job);
      holders.push_back({.attempt = id,
                         .task = attempt.task,
                         .age = age_of(id, now),
                         .throttled = rate_of(job, job.phases[attempt.task.phase]) > 0,
                         .movable = !job.upkeep && usable(attempt.worker)});
    }
  }
  return shares_.overdue(holders, waiting, now);
}

std::vector<AttemptId> Scheduler::stragglers(const State& state, Millis now) {
  std::erase_if(granted_,
                [&](const auto& granted) { return !state.attempts.contains(granted.first); });
  std::vector<AttemptId> slow;
  for (const auto& [id, attempt] : state.attempts) {
    const Millis age = age_of(id, now);
    const Job& job = state.jobs.at(attempt.task.job);
    const auto others = durations_.find({job.id, attempt.task.phase});
    const bool has_copy = task_at(state, attempt.task).running > 1;
    if (others == durations_.end() || has_copy || attempt.task.phase != open_phase(job)) continue;
    const Durations& committed = others->second;
    const Millis age_max = straggler_ratio * committed.total / committed.count;
    if (age > std::max(straggler_age_min, age_max)) slow.push_back(id);
  }
  return slow;
}

void Scheduler::committed(AttemptId attempt, TaskRef task, Millis now) {
  trials_.erase(task.job);
  const auto granted = granted_.extract(attempt);
  if (granted.empty()) return;
  Durations& durations = durations_[{task.job, task.phase}];
  durations.total += now - granted.mapped();
  ++durations.count;
  shares_.spent(task.job, now - granted.mapped());
}

void Scheduler::retry(TaskRef task, Millis when) { resting_[task] = when; }

void Scheduler::disk_was_full(JobId job, Millis now) {
  Trial& trial = trials_[job];
  trial.interval = std::clamp(2 * trial.interval, trial_interval_min, trial_interval_max);
  trial.due = now + trial.interval;
}

void Scheduler::job_ended(JobId job) {
  shares_.job_ended(job);
  trials_.erase(job);
  rewind(job);
}

void Scheduler::rewind(JobId job) {
  cursors_.erase(job);
  std::erase_if(durations_, [&](const auto& phase) { return phase.first.first == job; });
}

}  // namespace sidekey
