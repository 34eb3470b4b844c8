#include "coordinator/master/job_watch.h"

#include "coordinator/core/history.h"
#include "coordinator/master/job_driver.h"

namespace sidekey {
namespace {

// A status walks all the job's tasks, so a large job gives one less often. Else watching it would
// cost the square of its size.
Millis watch_moment(const State& state, JobId id) {
  constexpr Millis moment_min{200};
  constexpr size_t tasks_per_ms = 50;
  size_t tasks = 0;
  if (const auto job = state.jobs.find(id); job != state.jobs.end())
    for (const Phase& phase : job->second.phases) tasks += phase.tasks.size();
  return std::max(moment_min, Millis(tasks / tasks_per_ms));
}

// The furthest live attempt of each running task.
using RunningTasks = std::map<TaskRef, TaskStatus>;

RunningTasks running_tasks(const State& state, const Roster& roster, JobId job) {
  RunningTasks running;
  for (const auto& [id, attempt] : state.attempts) {
    if (attempt.task.job != job) continue;
    TaskStatus& shown = running[attempt.task];
    if (const uint64_t rows = roster.rows_of(id, attempt); rows >= shown.rows)
      shown = {.state = "running",
               .attempt = id,
               .worker = attempt.worker,
               .granted_term = attempt.term,
               .rows = rows};
  }
  return running;
}

std::vector<TaskStatus> task_statuses(const Job& job, const RunningTasks& running) {
  std::vector<TaskStatus> statuses;
  for (uint32_t phase = 0; phase < job.phases.size(); ++phase) {
    for (uint32_t number = 0; number < job.phases[phase].tasks.size(); ++number) {
      TaskStatus status{.state = job.state == JobState::running ? "waiting" : "stopped"};
      if (const auto& commit = job.phases[phase].tasks[number].commit)
        status = {.state = "done",
                  .attempt = commit->attempt,
                  .worker = commit->worker,
                  .granted_term = commit->granted_term,
                  .term = commit->term,
                  .rows = commit->result.rows};
      else if (const auto live = running.find({.job = job.id, .phase = phase, .task = number});
               live != running.end())
        status = live->second;
      status.phase = job.phases[phase].name;
      status.task = number;
      statuses.push_back(std::move(status));
    }
  }
  return statuses;
}

uint64_t rows_so_far(const Job& job, uint32_t phase, const RunningTasks& running) {
  uint64_t rows = committed_rows(job.phases[phase]);
  for (const auto& [task, status] : running)
    if (task.phase == phase) rows += status.rows;
  return rows;
}

}  // namespace

int64_t JobWatch::estimate_ms(JobId job, Pace current) {
  Pace& first = paces_.try_emplace(job, current).first->second;
  if (first.phase != current.phase || first.share > current.share) first = current;
  if (first.share == current.share) return -1;
  const auto elapsed = static_cast<double>((current.since - first.since).count());
  return static_cast<int64_t>(elapsed * (1 - current.share) / (current.share - first.share));
}

JobStatus JobWatch::status(const Job& job, WatchJob parts, Millis now) {
  const bool runs = job.state == JobState::running;
  JobStatus status{.id = job.id,
                   .kind = job.kind,
                   .table = job.table,
                   .state = job.state,
                   .started_ms = job.started_ms,
                   .ended_ms = job.ended_ms,
                   .slots = runs ? roster_.slots() : 0,
                   .message = job.message,
                   .output = job.output,
                   .upkeep = job.upkeep,
                   .pause = job.pause,
                   .rows_per_second_max = job.rows_per_second_max,
                   .time_ms = state_.time_ms};
  const RunningTasks running = running_tasks(state_, roster_, job.id);
  for (uint32_t number = 0; number < job.phases.size(); ++number) {
    const Phase& phase = job.phases[number];
    const TaskTotals totals = task_totals(phase);
    status.tasks_total += totals.tasks;
    status.tasks_done += totals.done;
    status.tasks_redone += totals.redone;
    status.attempts_lost += totals.losses;
    if (phase.throttled) status.rows += rows_so_far(job, number, running);
  }
  if (const uint32_t open = open_phase(job); open < job.phases.size()) {
    const Phase& phase = job.phases[open];
    const double share =
        phase.rows > 0
            ? static_cast<double>(rows_so_far(job, open, running)) / static_cast<double>(phase.rows)
            : phase.tasks_done / static_cast<double>(phase.tasks.size());
    status.phase = phase.name;
    status.phase_permille = static_cast<uint32_t>(share * 1000);
    if (runs) status.eta_ms = estimate_ms(job.id, {.phase = open, .since = now, .share = share});
  }
  if (parts.tasks || parts.timeline) status.events = job.events;
  if (parts.tasks) status.tasks = task_statuses(job, running);
  if (parts.timeline) {
    status.timeline = job.timeline;
    status.timeline_omitted = job.timeline_omitted;
    for (const auto& [id, attempt] : state_.attempts)
      if (attempt.task.job == job.id) status.timeline.push_back(span_of(job, id, attempt));
  }
  return status;
}

void JobWatch::watch(PeerId peer, uint64_t request, WatchJob watch, Millis now) {
  watchers_.push_back({.peer = peer,
                       .request = request,
                       .watch = watch,
                       .due = watch.wait ? now + watch_moment(state_, watch.job) : now});
}

void JobWatch::answer(Millis now) {
  std::erase_if(watchers_, [&](const Watcher& watcher) {
    Reply reply{.id = watcher.request};
    try {
      const Job& job = find_job(state_, watcher.watch.job);
      if (job.state == JobState::running && now < watcher.due) return false;
      reply.body = status(job, watcher.watch, now);
    } catch (const Error&) {
      reply.body = current_failure();
    }
    outbox_.send(watcher.peer, std::move(reply));
    return true;
  });
}

}  // namespace sidekey
