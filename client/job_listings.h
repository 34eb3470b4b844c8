// Jobs as rows, the same for the commands and for the HTTP API.
#pragma once

#include <span>

#include "client/listing_json.h"
#include "shared/rpc/messages.h"

namespace sidekey {

Listing list_jobs(std::span<const JobStatus> jobs);
Listing list_tasks(const JobStatus& job);
Listing list_events(const JobStatus& job);
// The job's timeline.
Listing list_attempts(const JobStatus& job);
// One object: the job's row, with its `tasks`, `events` and `attempts`.
boost::json::object job_json(const JobStatus& job);

}  // namespace sidekey
