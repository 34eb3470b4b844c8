// Jobs as commands run them.
#pragma once

#include "cli/session.h"
#include "client/jobs.h"

namespace sidekey {

// A job with the command's rate. Repeating the command gives the same fingerprint, and so
// continues the job.
Submit make_submit(const Arguments& arguments, std::string kind, std::string table,
                   std::string request);

// Waits for a job that was just submitted; with --detach, prints its id and returns nothing.
std::optional<JobStatus> follow_job(Client& client, const Arguments& arguments, JobStatus status);

inline std::optional<JobStatus> run_job(Client& client, const Arguments& arguments,
                                        std::string kind, std::string table, std::string request) {
  return follow_job(
      client, arguments,
      client.submit(make_submit(arguments, std::move(kind), std::move(table), std::move(request))));
}

}  // namespace sidekey
