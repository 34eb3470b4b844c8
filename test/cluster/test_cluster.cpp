#include "test/cluster/test_cluster.h"

#include <algorithm>

#include "client/client.h"

namespace sidekey::test {

TestCluster::TestCluster(Coordinators coordinators, size_t workers)
    : LocalCluster({.sidekey = sidekey_binary(),
                    .etcd = coordinators == Coordinators::pair ? find_etcd() : "",
                    .workers = workers}) {}

LocalCoordinator& TestCluster::kill_master() {
  LocalCoordinator& killed = master();
  killed.program->kill();
  return killed;
}

JobStatus TestCluster::wait_for_job(JobId id,
                                    const std::function<bool(const JobStatus&)>& reached) {
  wait_for("the job to start", [&] {
    return std::ranges::contains(client().call<JobList>(ListJobs()).jobs, id, &JobStatus::id);
  });
  JobStatus status;
  wait_for("the job to come far enough", [&] {
    status = job(id);
    if (reached(status)) return true;
    if (status.state != JobState::running)
      refuse("job {} ended too soon, as {} {}", id, state_name(status.state), status.message);
    return false;
  });
  return status;
}

std::filesystem::path sidekey_binary() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("sidekey");
}

std::vector<TaskStatus> tasks_in(const JobStatus& job, std::string_view phase,
                                 std::string_view state) {
  std::vector<TaskStatus> tasks;
  for (const TaskStatus& task : job.tasks)
    if (task.phase == phase && task.state == state) tasks.push_back(task);
  return tasks;
}

std::vector<std::string> files_under(const std::filesystem::path& directory) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory))
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(directory));
  std::ranges::sort(names);
  return names;
}

int wait_for_exit(Program& program) {
  wait_for(program.name() + " to exit", [&] { return program.exit_status().has_value(); });
  return program.exit_status().value_or(-1);
}

Outcome wait_for_exit(Sidekey& command) {
  wait_for("a command to exit", [&] { return command.process().poll().has_value(); });
  return command.wait();
}

std::string listening_address(Sidekey& server) {
  constexpr std::string_view lead = "listening on ";
  std::string said;
  wait_for("a server to listen", [&] {
    said = server.err_so_far();
    if (server.process().poll()) refuse("the server ended: {}", server.err_so_far());
    return said.contains(lead) && said.ends_with('\n');
  });
  said.erase(0, said.find(lead) + lead.size());
  return said.substr(0, said.find('\n'));
}

}  // namespace sidekey::test
