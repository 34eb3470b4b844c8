#include "client/refresh.h"

#include "client/jobs.h"
#include "shared/codec/wire.h"
#include "shared/rpc/job_requests.h"
#include "tables/drift.h"

namespace sidekey {

void refresh_columns(Client& client, const std::string& table) {
  if (!may_drift(client.table(table))) return;
  std::string drift;
  try {
    drift = client.call<ReadResult>(Read{.table = table, .kind = drift_read, .params = "columns"})
                .bytes;
  } catch (const Error& error) {
    // The job can wait for a worker, and a look cannot.
    if (error.subject() != no_worker_subject) throw;
    return;
  }
  if (decode<Drift>(drift).attachment) run_step(client, "refresh", table, drift);
}

std::vector<JobStatus> start_updates(Client& client, const std::string& table,
                                     const std::vector<std::string>& names) {
  refresh_columns(client, table);
  std::vector<JobStatus> jobs;
  for (const Index& index : built_indexes(client.table(table), names))
    jobs.push_back(client.submit({.kind = "update",
                                  .table = table,
                                  .request = encode(UpdateRequest{.names = {index.def.name}})}));
  return jobs;
}

}  // namespace sidekey
