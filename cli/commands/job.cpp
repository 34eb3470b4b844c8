#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/listing.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

Listing list_jobs(std::span<const JobStatus> jobs) {
  Listing listing{.columns = {number_column("id"), text_column("kind"), text_column("table"),
                              text_column("state"), text_column("phase"),
                              number_column("tasks_total"), number_column("tasks_done"),
                              number_column("tasks_redone"), number_column("attempts_lost"),
                              number_column("rows"), number_column("eta"), time_column("started"),
                              time_column("ended"), text_column("message")}};
  for (const JobStatus& job : jobs)
    listing.add({number_cell(job.id), text_cell(job.kind), text_cell(job.table),
                 text_cell(state_name(job)), text_cell(job.phase), number_cell(job.tasks_total),
                 number_cell(job.tasks_done), number_cell(job.tasks_redone),
                 number_cell(job.attempts_lost), number_cell(job.rows),
                 job.eta_ms < 0 ? Cell() : number_cell((job.eta_ms + 999) / 1000),
                 time_cell(job.started_ms), time_cell(job.ended_ms), text_cell(job.message)});
  return listing;
}

Listing list_tasks(const JobStatus& job) {
  Listing listing{.columns = {text_column("phase"), number_column("task"), text_column("state"),
                              number_column("attempt"), text_column("worker"),
                              number_column("granted_term"), number_column("term"),
                              number_column("rows")}};
  for (const TaskStatus& task : job.tasks)
    listing.add({text_cell(task.phase), number_cell(task.task), text_cell(task.state),
                 optional_number_cell(task.attempt), text_cell(task.worker),
                 optional_number_cell(task.granted_term), optional_number_cell(task.term),
                 number_cell(task.rows)});
  return listing;
}

Listing list_events(const JobStatus& job) {
  Listing listing{.columns = {time_column("time"), text_column("event"), number_column("term"),
                              text_column("process"), text_column("detail")}};
  for (const JobEvent& event : job.events)
    listing.add({time_cell(event.time_ms), text_cell(event_name(event.kind)),
                 number_cell(event.term), text_cell(event.process), text_cell(event.detail)});
  return listing;
}

// CSV has room for one listing, and gets the tasks.
void show_job(OutputFormat format, const JobStatus& job) {
  const Listing summary = list_jobs({&job, 1});
  if (format == OutputFormat::jsonl) {
    fmt::print("{{{},\"tasks\":{},\"events\":{}}}\n",
               json_members(summary.columns, summary.cells(0)), list_tasks(job).json_array(),
               list_events(job).json_array());
  } else if (format == OutputFormat::csv) {
    list_tasks(job).print(format);
  } else {
    summary.print(format);
    for (const Listing& more : {list_tasks(job), list_events(job)}) {
      if (more.rows.empty()) continue;
      fmt::print("\n");
      more.print(format);
    }
  }
}

int job(const Arguments& arguments) {
  const std::string& action = arguments.operands[0];
  const OutputFormat format = output_format(arguments);
  if (action != "list" && action != "show" && action != "wait" && action != "cancel")
    fail(ErrorKind::usage, "job takes list, show, wait or cancel, and not {}", quote(action));
  if (arguments.operands.size() != (action == "list" ? 1U : 2U))
    fail(ErrorKind::usage, "job {} takes {}", action, action == "list" ? "no id" : "a job's id");
  const JobId id = action == "list" ? 0 : parse_count("a job's id", arguments.operands[1]);

  Session session(arguments, action == "wait" ? Intent::run_jobs : Intent::read);
  Client& client = session.client();
  if (action == "list") {
    list_jobs(client.call<JobList>(ListJobs()).jobs).print(format);
  } else if (action == "show") {
    show_job(format, client.call<JobStatus>(WatchJob{.job = id, .tasks = true}));
  } else if (action == "wait") {
    const JobStatus done = wait_for_job(client, client.call<JobStatus>(WatchJob{.job = id}));
    if (done.kind == "verify") return print_verify_report(arguments, done.output);
    list_jobs({&done, 1}).print(format);
  } else {
    const auto ended = client.call<JobStatus>(CancelJob{.job = id});
    if (ended.state != JobState::cancelled)
      refuse("job {} had already ended as {}", id, state_name(ended.state));
    list_jobs({&ended, 1}).print(format);
  }
  return 0;
}

}  // namespace

Command job_command() {
  return {.name = "job",
          .operands = "list | show ID | wait ID | cancel ID",
          .operands_min = 1,
          .operands_max = 2,
          .summary = "List jobs, show one's tasks and failovers, wait for one, or cancel one",
          .example = "sidekey job show 7 --connect 127.0.0.1:7410",
          .options = with_client_options({}),
          .run = job};
}

}  // namespace sidekey
