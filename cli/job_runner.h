#pragma once

#include "cli/session.h"

namespace sidekey {

// A job with the command's rate. Repeating the command gives the same fingerprint, and so
// continues the job.
Submit make_submit(const Arguments& arguments, std::string kind, std::string table,
                   std::string request);

// Shows progress until the job ends. With no server, it gives up on a disk that stays full.
JobStatus watch_job(Client& client, JobStatus status);
// The same, and throws unless it ends well.
JobStatus wait_for_job(Client& client, JobStatus status);

// Call once the user has been told that the job is done; see Submit::once.
inline void acknowledge(Client& client, JobId id) {
  client.call<JobStatus>(WatchJob{.job = id, .acknowledge = true});
}

// Refuses a job that had ended in another way.
JobStatus cancel_job(Client& client, JobId id);

// Returns once no compaction or update that the master started is running, on `table` if given;
// or, with a warning, once one finds the disk full.
void wait_for_upkeep(Client& client, const std::string& table = {});

// Runs a job that is one step of a command, and so is neither detached nor continued by another.
inline JobStatus run_step(Client& client, std::string kind, std::string table,
                          std::string request) {
  return wait_for_job(client, client.submit({.kind = std::move(kind),
                                             .table = std::move(table),
                                             .request = std::move(request)}));
}

// Waits for a job that was just submitted; with --detach, prints its id and returns nothing.
std::optional<JobStatus> follow_job(Client& client, const Arguments& arguments, JobStatus status);

inline std::optional<JobStatus> run_job(Client& client, const Arguments& arguments,
                                        std::string kind, std::string table, std::string request) {
  return follow_job(
      client, arguments,
      client.submit(make_submit(arguments, std::move(kind), std::move(table), std::move(request))));
}

}  // namespace sidekey
