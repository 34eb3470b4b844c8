#include "cli/job_runner.h"

#include "cli/output.h"

namespace sidekey {

Submit make_submit(const Arguments& arguments, std::string kind, std::string table,
                   std::string request) {
  Submit submit = repeatable_submit(std::move(kind), std::move(table), std::move(request));
  submit.rows_per_second_max = arguments.number("max-rows-per-second", 0);
  return submit;
}

std::optional<JobStatus> follow_job(Client& client, const Arguments& arguments, JobStatus status) {
  if (!arguments.has("detach")) return wait_for_job(client, std::move(status));
  print_out("{}\n", status.id);
  return std::nullopt;
}

}  // namespace sidekey
