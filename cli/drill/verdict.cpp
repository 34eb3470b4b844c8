#include "cli/drill/verdict.h"

#include <algorithm>
#include <set>

namespace sidekey {
namespace {

bool committed(const JobStatus& job, const TaskStatus& attempt) {
  return std::ranges::any_of(job.tasks, [&](const TaskStatus& task) {
    return task.state == "done" && task.attempt == attempt.attempt;
  });
}

bool hit(const Strike& strike, const JobStatus& job) {
  if (strike.running.empty() || job.ended_ms < strike.time_ms) return false;
  if (strike.ended_term != 0)
    return std::ranges::any_of(
        job.tasks, [&](const TaskStatus& task) { return task.term > strike.ended_term; });
  if (strike.worker.empty()) return true;
  // It may have finished what it was seen to run, and lost the attempt after that.
  return std::ranges::contains(job.events, strike.worker, &JobEvent::process) ||
         std::ranges::any_of(strike.running, [&](const TaskStatus& attempt) {
           return attempt.worker == strike.worker && !committed(job, attempt);
         });
}

// A master could also give an attempt up without an event, so those seen running must commit.
std::set<std::string> healthy_workers_abandoned(const Evidence& evidence) {
  std::set<std::string> workers;
  for (const JobEvent& event : evidence.job.events)
    if (event.kind == JobEventKind::attempt_lost || event.kind == JobEventKind::attempt_failed)
      workers.insert(event.process);
  for (const Strike& strike : evidence.strikes)
    for (const TaskStatus& attempt : strike.running)
      if (!committed(evidence.job, attempt)) workers.insert(attempt.worker);
  for (const Strike& strike : evidence.strikes) workers.erase(strike.worker);
  return workers;
}

}  // namespace

std::vector<std::string> objections(const Evidence& evidence) {
  std::vector<std::string> found;
  for (const Strike& strike : evidence.strikes)
    if (!hit(strike, evidence.job)) found.push_back(strike.fault + " missed the build");
  if (evidence.build_status != 0)
    found.push_back(fmt::format("`sidekey build` ended with status {}", evidence.build_status));
  if (evidence.job.tasks_redone != 0)
    found.push_back(fmt::format("{} committed tasks ran again", evidence.job.tasks_redone));
  for (const std::string& worker : healthy_workers_abandoned(evidence))
    found.push_back(fmt::format("an attempt on the healthy worker {} was abandoned", worker));
  if (evidence.checksum != evidence.expected_checksum)
    found.emplace_back("the checksum differs from an undisturbed build's");
  if (evidence.verify_status != 0)
    found.push_back(fmt::format("`sidekey verify` ended with status {}", evidence.verify_status));
  return found;
}

}  // namespace sidekey
