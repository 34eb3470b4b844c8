// Starting jobs, and waiting for them.
#pragma once

#include "client/client.h"

namespace sidekey {

// Repeating the same request gives the same fingerprint, and so continues a job that is running.
Submit repeatable_submit(std::string kind, std::string table, std::string request);

// Tells the client's listener of the progress until the job ends. With no server, it gives up on a
// disk that stays full.
JobStatus watch_job(Client& client, JobStatus status);
// As watch_job, but throws unless the job ends well.
JobStatus wait_for_job(Client& client, JobStatus status);

// Call once the user has been told that the job is done; see Submit::once.
inline void acknowledge(Client& client, JobId id) {
  client.call<JobStatus>(WatchJob{.job = id, .acknowledge = true});
}

// Refuses a job that had ended in another way.
JobStatus cancel_job(Client& client, JobId id);

// Returns once no compaction or update that the master started is running, on `table` if given;
// or, after a notice, once one finds the disk full.
void wait_for_upkeep(Client& client, const std::string& table = {});

// Runs a job that is one step of a command, and so is neither detached nor continued by another.
inline JobStatus run_step(Client& client, std::string kind, std::string table,
                          std::string request) {
  return wait_for_job(client, client.submit({.kind = std::move(kind),
                                             .table = std::move(table),
                                             .request = std::move(request)}));
}

}  // namespace sidekey
