#include "cli/drill/drill.h"

#include <algorithm>

#include "cli/drill/waiting.h"
#include "cli/output.h"
#include "client/client.h"

namespace sidekey {
namespace {

// Ends a script whose next fault has nothing left to hit.
struct ScanOver : std::exception {};

std::vector<TaskStatus> map_tasks(const JobStatus& job, std::string_view state) {
  std::vector<TaskStatus> tasks;
  for (const TaskStatus& task : job.tasks)
    if (task.phase == "map" && task.state == state) tasks.push_back(task);
  return tasks;
}

size_t map_task_count(const JobStatus& job) {
  return std::ranges::count(job.tasks, "map", &TaskStatus::phase);
}

}  // namespace

DrillResult Drill::run(const Workload& workload, const std::filesystem::path& etcd,
                       Millis scan_time, const Script& script) {
  std::unique_ptr<Drill> drill;
  try {
    drill.reset(new Drill(workload, etcd));
    drill->start_build(scan_time);
    try {
      script(*drill);
    } catch (const ScanOver&) {
      drill->note("the scan was over before the fault");
    }
    drill->resume_paused_workers();
    drill->wait_for_pair();
    DrillResult result = drill->finish();
    throw_if_interrupted();
    return result;
  } catch (const std::exception& error) {
    // Ctrl-C reaches the children too, and their end may be noticed first.
    throw_if_interrupted();
    if (drill) tell(drill->cluster_.last_messages());
    return {.objections = {error.what()}};
  }
}

Drill::Drill(const Workload& workload, const std::filesystem::path& etcd)
    : workload_(workload), cluster_({.sidekey = workload.sidekey, .etcd = etcd}) {
  note(fmt::format("etcd, two coordinators and {} workers are up; {} is master",
                   cluster_.workers().size(), cluster_.master().program->name()));
}

void Drill::note(std::string_view event) const {
  tell(fmt::format("{:7.2f} s  {}", std::chrono::duration<double>(clock_.now() - started_).count(),
                   event));
}

int Drill::wait_for_exit(Program& program) {
  wait_without_limit([&] {
    cluster_.require_no_crash();
    return program.exit_status().has_value();
  });
  const int status = program.exit_status().value_or(0);
  if (status != 0) tell(program.last_messages());
  return status;
}

void Drill::start_build(Millis scan_time) {
  Program load = workload_.start_load(place(), outputs_.path());
  if (wait_for_exit(load) != 0) refuse("the load failed");
  note(fmt::format("loaded {} rows", workload_.rows));

  const uint64_t rate = std::max<uint64_t>(1, workload_.rows * 1000 / scan_time.count());
  build_ = std::make_unique<Program>(workload_.start_build(place(), rate, outputs_.path()));
  wait_for("the build to start", [&] {
    const bool ended = build_->exit_status().has_value();
    for (const JobStatus& job : cluster_.client().call<JobList>(ListJobs()).jobs)
      if (job.kind == "build") job_ = job.id;
    if (job_ == 0 && ended) build_->require_no_crash();
    return job_ != 0;
  });
  note(fmt::format("`sidekey build` waits for job {}, which scans {} rows a second", job_, rate));
}

JobStatus Drill::watch(std::string_view what,
                       const std::function<bool(const JobStatus&)>& reached) {
  JobStatus job;
  const auto over = [&] { return job.state != JobState::running || reached(job); };
  const auto progress = [&] { return std::pair(job.tasks_done, job.phase_permille); };
  for (job = cluster_.job(job_); !over();) {
    wait_for(what, [&, before = progress()] {
      job = cluster_.job(job_);
      return over() || progress() != before;
    });
  }
  return job;
}

void Drill::wait_for_commits() {
  watch("a map task to commit", [](const JobStatus& job) {
    const size_t tasks = map_task_count(job);
    return !map_tasks(job, "done").empty() || (tasks > 0 && tasks <= job.slots);
  });
}

Strike& Drill::aim(const std::string& fault) {
  const auto unharmed_attempts = [&](const JobStatus& job) {
    std::vector<TaskStatus> attempts = map_tasks(job, "running");
    std::erase_if(attempts, [&](const TaskStatus& attempt) {
      return std::ranges::contains(strikes_, attempt.worker, &Strike::worker);
    });
    return attempts;
  };
  const JobStatus job = watch("the scan to run", [&](const JobStatus& seen) {
    return seen.rows < workload_.rows && !unharmed_attempts(seen).empty();
  });
  std::vector<TaskStatus> running = unharmed_attempts(job);
  Strike& strike = strikes_.emplace_back(Strike{
      .fault = fault, .time_ms = clock_.calendar_time().count(), .running = std::move(running)});
  if (strike.running.empty()) throw ScanOver();
  note(fmt::format("{} of {} map tasks have committed, and {} are running",
                   map_tasks(job, "done").size(), map_task_count(job), strike.running.size()));
  return strike;
}

LocalCoordinator& Drill::aim_at_master(const std::string& fault) {
  aim(fault).ended_term = cluster_.term();
  LocalCoordinator& master = cluster_.master();
  struck_ = clock_.now();
  return master;
}

Program& Drill::aim_at_worker(const std::string& fault, size_t choice) {
  Strike& strike = aim(fault);
  // Only those that have come least far, since the others may finish before the fault lands.
  const uint64_t least = std::ranges::min(strike.running, {}, &TaskStatus::rows).rows;
  std::vector<TaskStatus> fresh = strike.running;
  std::erase_if(fresh, [&](const TaskStatus& attempt) { return attempt.rows > least; });
  strike.worker = fresh[choice % fresh.size()].worker;
  return cluster_.worker_named(strike.worker);
}

LocalEtcd& Drill::aim_at_etcd(const std::string& fault) {
  aim(fault);
  return cluster_.etcd();
}

void Drill::wait_for_takeover() {
  const auto granted = [ended = strikes_.back().ended_term](const JobStatus& job) {
    return std::ranges::any_of(job.tasks,
                               [&](const TaskStatus& task) { return task.granted_term > ended; });
  };
  if (!granted(watch("a new master to grant work", granted))) return;
  const Millis took = clock_.now() - struck_;
  takeover_ = std::max(took, takeover_.value_or(took));
  note(fmt::format("{} granted work in term {}, {} ms after the fault",
                   cluster_.master().program->name(), cluster_.term(), took.count()));
}

void Drill::resume_paused_workers() {
  for (Program* worker : paused_workers_) {
    watch("other workers to finish the scan", [](const JobStatus& job) {
      return map_tasks(job, "done").size() == map_task_count(job);
    });
    worker->resume();
    note(fmt::format("others have done its task; woke {}", worker->name()));
    cluster_.wait_until_joined(*worker);
  }
}

void Drill::wait_for_pair() {
  if (!takeover_) return;
  for (const LocalCoordinator& each : cluster_.coordinators()) cluster_.wait_until_joined(each);
  note(fmt::format("{} is master, and the other stands by", cluster_.master().program->name()));
}

DrillResult Drill::finish() {
  Evidence evidence{.strikes = strikes_,
                    .job = watch("the build to end", [](const JobStatus&) { return false; }),
                    .expected_checksum = workload_.checksum};
  wait_for("`sidekey build` to exit", [&] { return build_->exit_status().has_value(); });
  evidence.build_status = wait_for_exit(*build_);
  evidence.checksum = checksum_printed_by(*build_);
  note(fmt::format("`sidekey build` exited {}: tasks {}, redone {}, attempts lost {}",
                   evidence.build_status, evidence.job.tasks_total, evidence.job.tasks_redone,
                   evidence.job.attempts_lost));
  // The checksum is of what was written; this shows that no woken process has harmed it since.
  Program verify = workload_.start_verify(place(), outputs_.path());
  evidence.verify_status = wait_for_exit(verify);
  note(fmt::format("`sidekey verify` exited {}", evidence.verify_status));
  return {.objections = objections(evidence),
          .takeover = takeover_,
          .tasks_redone = evidence.job.tasks_redone,
          .checksum = evidence.checksum};
}

}  // namespace sidekey
