#include "coordinator/core/history.h"

#include <algorithm>

namespace sidekey {
namespace {

constexpr size_t events_max = 200;
constexpr size_t abridged_spans_max = 64;
constexpr size_t abridged_phase_tasks_max = 32;

// Drops the oldest spans. Failed and lost attempts are rare and are what people look for, so they
// may keep up to half of the room however old they are.
void limit_timeline(Job& job, size_t spans_max) {
  const auto went_wrong = [](const AttemptSpan& span) {
    return span.outcome == AttemptOutcome::failed || span.outcome == AttemptOutcome::lost;
  };
  std::vector<AttemptSpan>& spans = job.timeline;
  if (spans.size() <= spans_max) return;
  const size_t surplus = spans.size() - spans_max;
  const size_t wrong = std::ranges::count_if(spans, went_wrong);
  size_t wrong_to_go = std::min(surplus, wrong - std::min(wrong, spans_max / 2));
  size_t others_to_go = surplus - wrong_to_go;
  std::vector<AttemptSpan> kept;
  for (AttemptSpan& span : spans) {
    if (size_t& to_go = went_wrong(span) ? wrong_to_go : others_to_go; to_go > 0)
      --to_go;
    else
      kept.push_back(std::move(span));
  }
  spans = std::move(kept);
  job.timeline_omitted += surplus;
}

void limit_tasks(Phase& phase, size_t tasks_max) {
  if (phase.tasks.size() <= tasks_max) return;
  const TaskTotals all = task_totals(phase);
  phase.tasks.resize(tasks_max);
  phase.tasks.shrink_to_fit();
  phase.tasks_done =
      std::ranges::count_if(phase.tasks, [](const Task& task) { return task.commit.has_value(); });
  phase.omitted = {};
  const TaskTotals kept = task_totals(phase);
  phase.omitted = {.tasks = all.tasks - kept.tasks,
                   .done = all.done - kept.done,
                   .redone = all.redone - kept.redone,
                   .losses = all.losses - kept.losses,
                   .rows = all.rows - kept.rows};
}

}  // namespace

AttemptSpan span_of(const Job& job, AttemptId id, const Attempt& attempt) {
  return {.attempt = id,
          .worker = attempt.worker,
          .phase = job.phases.at(attempt.task.phase).name,
          .task = attempt.task.task,
          // An old snapshot has no times of grants.
          .started_ms = std::max(attempt.granted_ms, job.started_ms)};
}

void add_event(Job& job, JobEvent event) {
  if (job.events.size() == events_max) job.events.erase(job.events.begin());
  job.events.push_back(std::move(event));
}

void add_span(Job& job, AttemptSpan span) {
  job.timeline.push_back(std::move(span));
  // Dropping a fifth at once saves walking the whole timeline for every new span.
  if (job.timeline.size() > timeline_spans_max) limit_timeline(job, timeline_spans_max * 4 / 5);
}

void keep_only_history(Job& job) {
  job.spec.clear();
  job.inputs.clear();
  for (Phase& phase : job.phases) {
    phase.params.clear();
    limit_tasks(phase, ended_phase_tasks_max);
    for (Task& task : phase.tasks) {
      task.params.clear();
      if (task.commit) task.commit->result = {.rows = task.commit->result.rows};
    }
  }
}

void abridge_history(Job& job) {
  limit_timeline(job, abridged_spans_max);
  for (Phase& phase : job.phases) limit_tasks(phase, abridged_phase_tasks_max);
}

}  // namespace sidekey
