#include "server/http/metrics.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <map>

#include "coordinator/vitals.h"
#include "shared/store/s3/process.h"
#include "worker/worker.h"

namespace sidekey {
namespace {

const Millis process_start = SystemClock().calendar_time();

// A name that ends in _total is a counter's, as Prometheus has it.
std::string heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

template <class Number>
std::string metric(std::string_view name, std::string_view help, Number value) {
  return heading(name, help) + fmt::format("{} {}\n", name, +value);
}

// A state that nothing is in shows as 0, so that an alert on it has a series to look at.
template <class State>
std::string by_state(std::string_view name, std::string_view help, std::map<State, uint64_t> counts,
                     std::initializer_list<State> states) {
  for (const State state : states) counts.try_emplace(state);
  std::string text = heading(name, help);
  for (const auto& [state, count] : counts)
    text += fmt::format("{}{{state=\"{}\"}} {}\n", name, state_name(state), count);
  return text;
}

uint64_t resident_bytes() {
  uint64_t pages = 0;
  uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return resident * ::sysconf(_SC_PAGESIZE);
}

std::string cluster_metrics(const CoordinatorVitals& vitals) {
  const auto count = [&](std::string_view role) {
    return std::ranges::count(vitals.processes, role, &ProcessStatus::role);
  };
  uint64_t slots = 0;
  for (const ProcessStatus& process : vitals.processes) slots += process.slots;
  return metric("sidekey_standbys", "Standbys that follow the master.", count("standby")) +
         metric("sidekey_workers", "Workers connected to the master.", count("worker")) +
         metric("sidekey_slots", "Tasks that the workers can run at once.", slots) +
         by_state("sidekey_jobs", "Jobs that the master remembers.", vitals.jobs,
                  {JobState::running, JobState::done, JobState::failed, JobState::cancelled}) +
         metric("sidekey_jobs_started_total", "Jobs ever started.", vitals.jobs_started) +
         metric("sidekey_tasks_waiting", "Tasks that wait for a slot.", vitals.tasks_waiting) +
         metric("sidekey_attempts_running", "Attempts of tasks that run.",
                vitals.attempts_running) +
         metric("sidekey_attempts_granted_total", "Attempts ever granted.",
                vitals.attempts_granted) +
         metric("sidekey_tables", "Tables.", vitals.tables) +
         metric("sidekey_layers", "Layers of all tables.", vitals.layers) +
         by_state("sidekey_indexes", "Indexes of all tables.", vitals.indexes,
                  {IndexState::inactive, IndexState::building, IndexState::active,
                   IndexState::unusable, IndexState::dropping});
}

}  // namespace

std::string s3_metrics() {
  constexpr std::string_view name = "sidekey_s3_requests_total";
  std::string text = heading(name, "Requests sent to the store and to sources, with retries.");
  for (const auto& [verb, count] : s3_requests())
    text += fmt::format("{}{{verb=\"{}\"}} {}\n", name, verb, count);
  return text;
}

std::string process_metrics() {
  return s3_metrics() +
         metric("process_cpu_seconds_total", "User and system CPU time.",
                static_cast<double>(std::clock()) / CLOCKS_PER_SEC) +
         metric("process_resident_memory_bytes", "Resident memory.", resident_bytes()) +
         metric("process_start_time_seconds", "When the process started, since 1970.",
                process_start.count() / 1000);
}

// Only the master speaks for the cluster, so that a sum over coordinators counts nothing twice.
std::string coordinator_metrics(const CoordinatorVitals& vitals) {
  return metric("sidekey_master", "1 on the master, 0 on a standby.", vitals.master) +
         metric("sidekey_term", "The newest term; a failover raises it.", vitals.term) +
         metric("sidekey_coordinator_troubled", "1 while the log or the store does not answer.",
                vitals.troubled) +
         (vitals.master ? cluster_metrics(vitals) : "");
}

std::string worker_metrics(const WorkerVitals& vitals) {
  return metric("sidekey_worker_connected", "1 while this worker has a master.", vitals.working) +
         metric("sidekey_worker_slots", "Tasks that this worker can run at once.", vitals.slots) +
         metric("sidekey_worker_attempts", "Attempts that this worker holds.", vitals.attempts);
}

}  // namespace sidekey
