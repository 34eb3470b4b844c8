#include "cli/job_runner.h"

#include <unistd.h>

#include <algorithm>

#include "cli/output.h"
#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"

namespace sidekey {
namespace {

// With no server, nobody else would end a command that waits for room.
constexpr Millis embedded_room_patience{10'000};

std::string pause_notice(const JobStatus& job) {
  if (job.pause == Pause::none) return fmt::format("Job {} goes on.", job.id);
  return fmt::format("Job {} is paused: {}. {}", job.id, job.message,
                     job.pause == Pause::full_disk
                         ? "It goes on when there is room."
                         : fmt::format("Waiting for `sidekey job resume {}`.", job.id));
}

// A bar that redraws itself on a terminal, and a line now and then in a log.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::fputs(clear_line, stderr);
  }

  void show(const JobStatus& job) {
    constexpr size_t width = 20;
    constexpr Millis log_interval{5000};
    const bool news = std::exchange(pause_, job.pause) != job.pause;
    if (news && drawn_) std::fputs(clear_line, stderr);
    if (news) tell(pause_notice(job));
    if (job.pause != Pause::none) return;
    const size_t filled = std::min(width, job.permille * width / 1000);
    std::string line = fmt::format("job {} {:<8} [{}{}] {:3}%  {}/{} tasks", job.id, job.phase,
                                   std::string(filled, '#'), std::string(width - filled, '.'),
                                   job.permille / 10, job.tasks_done, job.tasks_total);
    if (job.slots == 0)
      line += "  no worker yet";
    else if (job.eta_ms >= 1000)
      line += fmt::format("  {} s left", job.eta_ms / 1000);
    if (terminal_) {
      std::fputs((clear_line + line).c_str(), stderr);
      drawn_ = true;
    } else if (clock_.now() - last_logged_ >= log_interval) {
      tell(line);
      last_logged_ = clock_.now();
    }
  }

 private:
  static constexpr const char* clear_line = "\r\x1B[K";

  bool terminal_ = ::isatty(STDERR_FILENO) == 1;
  bool drawn_ = false;
  Pause pause_ = Pause::none;
  SystemClock clock_;
  Millis last_logged_ = clock_.now();
};

// A paused job's trial task, which lifts the pause only when it commits.
bool has_running_task(Client& client, JobId job) {
  return std::ranges::contains(client.call<JobStatus>(WatchJob{.job = job, .tasks = true}).tasks,
                               "running", &TaskStatus::state);
}

// Returns once the job has ended, or has waited that long for room.
JobStatus watch_until(Client& client, JobStatus status, std::optional<Millis> room_patience) {
  const SystemClock clock;
  Millis had_room = clock.now();
  for (ProgressBar bar; status.state == JobState::running;) {
    if (status.pause != Pause::full_disk)
      had_room = clock.now();
    else if (room_patience && clock.now() - had_room >= *room_patience &&
             !has_running_task(client, status.id))
      break;
    bar.show(status);
    status = client.call<JobStatus>(WatchJob{.job = status.id, .wait = true});
  }
  return status;
}

}  // namespace

Submit make_submit(const Arguments& arguments, std::string kind, std::string table,
                   std::string request) {
  std::string command;
  for (const std::string* part : {&kind, &table, &request}) append_sized(command, *part);
  return {.kind = std::move(kind),
          .table = std::move(table),
          .request = std::move(request),
          .rows_per_second_max = arguments.number("max-rows-per-second", 0),
          .fingerprint = checksum(command)};
}

JobStatus watch_job(Client& client, JobStatus status) {
  const auto patience = status.embedded ? std::optional(embedded_room_patience) : std::nullopt;
  status = watch_until(client, std::move(status), patience);
  if (status.state == JobState::running)
    fail(ErrorKind::full,
         "job {} is paused: {}; its finished tasks are kept, so free some space, and repeat the "
         "command or run `sidekey job resume {}`",
         status.id, status.message, status.id);
  return status;
}

JobStatus wait_for_job(Client& client, JobStatus status) {
  status = watch_job(client, std::move(status));
  if (status.state == JobState::failed) refuse("job {} failed: {}", status.id, status.message);
  if (status.state == JobState::cancelled)
    refuse("job {} was cancelled: {}", status.id, status.message);
  return status;
}

JobStatus cancel_job(Client& client, JobId id) {
  auto ended = client.call<JobStatus>(CancelJob{.job = id});
  if (ended.state != JobState::cancelled)
    refuse("job {} had already ended as {}", id, state_name(ended.state));
  return ended;
}

void wait_for_upkeep(Client& client, const std::string& table) {
  while (true) {
    const auto jobs = client.call<JobList>(ListJobs()).jobs;
    const auto running = std::ranges::find_if(jobs, [&](const JobStatus& job) {
      return job.upkeep && job.state == JobState::running && (table.empty() || job.table == table);
    });
    if (running == jobs.end()) return;
    try {
      const JobStatus resumed =
          running->pause == Pause::none
              ? *running
              : client.call<JobStatus>(ControlJob{.job = running->id, .action = JobAction::resume});
      const JobStatus last = watch_until(client, resumed, Millis(0));
      if (last.state == JobState::failed || last.state == JobState::running)
        tell(fmt::format("Warning: job {} ({} {}) {}: {}", last.id, last.kind, last.table,
                         state_name(last), last.message));
      if (last.state == JobState::running) return;
    } catch (const Error& error) {
      // Few of these jobs are remembered, so it may have ended and gone between two looks.
      if (error.kind() != ErrorKind::invalid) throw;
    }
  }
}

std::optional<JobStatus> follow_job(Client& client, const Arguments& arguments, JobStatus status) {
  if (!arguments.has("detach")) return wait_for_job(client, std::move(status));
  print_out("{}\n", status.id);
  return std::nullopt;
}

}  // namespace sidekey
