#include "coordinator/vitals.h"

#include <algorithm>

namespace sidekey {

CoordinatorVitals vitals_of(const State& state) {
  CoordinatorVitals vitals{.term = state.epoch.term,
                           .jobs_started = state.next_job - 1,
                           .attempts_granted = state.next_attempt - 1,
                           .attempts_running = state.attempts.size(),
                           .tables = state.catalog.tables.size()};
  for (const auto& [id, job] : state.jobs) {
    ++vitals.jobs[job.state];
    if (job.state != JobState::running) continue;
    for (const Phase& phase : job.phases)
      vitals.tasks_waiting += std::ranges::count_if(
          phase.tasks, [](const Task& task) { return !task.commit && task.running == 0; });
  }
  for (const auto& [name, table] : state.catalog.tables) {
    vitals.layers += table.layers.size();
    for (const auto& [index_name, index] : table.indexes) ++vitals.indexes[index.state];
  }
  return vitals;
}

}  // namespace sidekey
