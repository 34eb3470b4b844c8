#include "coordinator/core/apply.h"

#include <algorithm>

namespace sidekey {
namespace {

constexpr size_t job_events_max = 200;

// Each case returns whether it accepts the record, and changes nothing if it does not.
class Applier {
 public:
  Applier(State& state, int64_t time_ms) : state_(state), time_ms_(time_ms) {}

  bool operator()(const BeginTerm& record) {
    if (record.term <= state_.epoch.term) return false;
    state_.epoch.term = record.term;
    const std::string before = std::exchange(state_.master, record.master);
    for (auto& [id, job] : state_.jobs)
      if (job.state == JobState::running)
        note(job, JobEventKind::failover, record.master, "took over from " + before);
    return true;
  }

  bool operator()(const StartJob& record) {
    if (record.job.id != state_.next_job) return false;
    Job& job = state_.jobs[state_.next_job++] = record.job;
    job.started_ms = time_ms_;
    for (const CatalogEdit& edit : record.edits) apply_edit(state_.catalog, edit);
    return true;
  }

  bool operator()(const ContinueJob& record) {
    Job* job = running_job(record.job);
    if (job == nullptr) return false;
    job->request_ids.push_back(record.request_id);
    job->rows_per_second_max = record.rows_per_second_max;
    return true;
  }

  bool operator()(const BeginPhase& record) {
    Job* job = running_job(record.job);
    if (job == nullptr || open_phase(*job) != job->phases.size()) return false;
    job->phases.push_back(record.phase);
    return true;
  }

  bool operator()(const GrantAttempt& record) {
    Task* task = find_task(record.task);
    if (task == nullptr || task->commit || record.attempt != state_.next_attempt) return false;
    state_.attempts[state_.next_attempt++] = {
        .task = record.task, .worker = record.worker, .term = state_.epoch.term};
    ++task->running;
    return true;
  }

  bool operator()(const CommitAttempt& record) {
    const auto attempt = take_attempt(record.attempt);
    if (!attempt) return false;
    Task& task = *find_task(attempt->task);
    task.commit = {.attempt = record.attempt,
                   .worker = attempt->worker,
                   .granted_term = attempt->term,
                   .term = state_.epoch.term,
                   .result = record.result};
    ++phase_of(attempt->task).tasks_done;
    if (std::exchange(task.running, 0) > 0)
      std::erase_if(state_.attempts,
                    [&](const auto& other) { return other.second.task == attempt->task; });
    return true;
  }

  bool operator()(const EndAttempt& record) {
    const auto attempt = take_attempt(record.attempt);
    if (!attempt) return false;
    if (record.why == AttemptEnd::released) return true;
    Task& task = *find_task(attempt->task);
    const bool lost = record.why == AttemptEnd::lost;
    ++(lost ? task.losses : task.failures);
    note(state_.jobs.at(attempt->task.job),
         lost ? JobEventKind::attempt_lost : JobEventKind::attempt_failed, attempt->worker,
         task_label(state_, attempt->task) + ": " + record.detail);
    return true;
  }

  bool operator()(const RedoTask& record) {
    Task* task = find_task(record.task);
    if (task == nullptr || !task->commit) return false;
    note(state_.jobs.at(record.task.job), JobEventKind::task_redone, task->commit->worker,
         task_label(state_, record.task) + ": " + record.detail);
    task->commit.reset();
    ++task->redone;
    --phase_of(record.task).tasks_done;
    std::erase_if(state_.attempts, [&](const auto& attempt) {
      const TaskRef reader = attempt.second.task;
      const bool ends = reader.job == record.task.job && reader.phase > record.task.phase;
      if (ends) --find_task(reader)->running;
      return ends;
    });
    return true;
  }

  bool operator()(const EndJob& record) {
    Job* job = running_job(record.job);
    if (job == nullptr) return false;
    job->state = record.state;
    job->message = record.message;
    job->output = record.output;
    job->ended_ms = time_ms_;
    keep_only_history(*job);
    std::erase_if(state_.attempts,
                  [&](const auto& attempt) { return attempt.second.task.job == record.job; });
    for (const CatalogEdit& edit : record.edits) apply_edit(state_.catalog, edit);
    forget_an_old_job(job->upkeep);
    return true;
  }

  bool operator()(const CommitWrites& record) {
    if (!state_.catalog.tables.contains(record.put.table)) return false;
    apply_edit(state_.catalog, record.put);
    for (const auto& [writer, sequence] : record.sequences)
      state_.writers[writer] = {.sequence = sequence, .revision = state_.catalog.revision};
    while (state_.writers.size() > writers_kept) {
      const auto oldest = std::ranges::min_element(
          state_.writers, {}, [](const auto& each) { return each.second.revision; });
      state_.forgotten_write = oldest->second.revision;
      state_.writers.erase(oldest);
    }
    return true;
  }

  bool operator()(PassTime /*record*/) const { return time_ms_ > state_.time_ms; }

 private:
  Job* running_job(JobId id) {
    const auto found = state_.jobs.find(id);
    return found != state_.jobs.end() && found->second.state == JobState::running ? &found->second
                                                                                  : nullptr;
  }

  Phase& phase_of(TaskRef ref) { return state_.jobs.at(ref.job).phases.at(ref.phase); }

  Task* find_task(TaskRef ref) {
    Job* job = running_job(ref.job);
    if (job == nullptr || ref.phase >= job->phases.size() || ref.task >= phase_of(ref).tasks.size())
      return nullptr;
    return &phase_of(ref).tasks[ref.task];
  }

  std::optional<Attempt> take_attempt(AttemptId id) {
    auto live = state_.attempts.extract(id);
    if (live.empty()) return std::nullopt;
    --find_task(live.mapped().task)->running;
    return std::move(live.mapped());
  }

  void note(Job& job, JobEventKind kind, std::string process, std::string detail) const {
    if (job.events.size() == job_events_max) job.events.erase(job.events.begin());
    job.events.push_back({.kind = kind,
                          .time_ms = time_ms_,
                          .term = state_.epoch.term,
                          .process = std::move(process),
                          .detail = std::move(detail)});
  }

  static void keep_only_history(Job& job) {
    job.spec.clear();
    job.inputs.clear();
    for (Phase& phase : job.phases) {
      phase.params.clear();
      for (Task& task : phase.tasks) {
        task.params.clear();
        task.running = 0;
        if (task.commit) task.commit->result = {.rows = task.commit->result.rows};
      }
    }
  }

  // The one that ended first goes, so that a long job is still there when its client asks.
  void forget_an_old_job(bool upkeep) {
    const Job* oldest = nullptr;
    size_t ended = 0;
    for (const auto& [id, job] : state_.jobs) {
      if (job.state == JobState::running || job.upkeep != upkeep) continue;
      ++ended;
      if (oldest == nullptr || job.ended_ms < oldest->ended_ms) oldest = &job;
    }
    if (ended <= (upkeep ? ended_upkeep_jobs_kept : ended_jobs_kept)) return;
    const JobId id = oldest->id;
    if (!upkeep) state_.forgotten_job = std::max(state_.forgotten_job, id);
    state_.jobs.erase(id);
  }

  State& state_;
  int64_t time_ms_;
};

}  // namespace

Verdict apply(State& state, const Record& record, int64_t time_ms) {
  time_ms = std::max(time_ms, state.time_ms);
  if (!std::visit(Applier(state, time_ms), record)) return Verdict::stale;
  state.time_ms = time_ms;
  return Verdict::accepted;
}

}  // namespace sidekey
