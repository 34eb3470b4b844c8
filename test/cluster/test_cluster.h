// A cluster of real processes for a test:
//
//   TestCluster cluster(Coordinators::pair);
//   cluster.cli().ok({"load", ...});
//   cluster.kill_master();
#pragma once

#include <functional>

#include "cli/drill/local_cluster.h"
#include "cli/drill/waiting.h"
#include "test/support/cli.h"

namespace sidekey::test {

enum class Coordinators : uint8_t {
  one,   // With its log in RocksDB.
  pair,  // Master and standby, on etcd.
};

class TestCluster : public LocalCluster {
 public:
  explicit TestCluster(Coordinators coordinators, size_t workers = 3);

  [[nodiscard]] Cli cli() const { return Cli({"--connect", addresses()}); }
  // Returns it, to be restarted. The next call that needs a master waits for one.
  LocalCoordinator& kill_master();

  // Waits for the job to exist and to be as `reached` wants. Throws if it ends first.
  JobStatus wait_for_job(JobId id, const std::function<bool(const JobStatus&)>& reached);
};

std::filesystem::path sidekey_binary();

// Of a job that was fetched with its tasks.
std::vector<TaskStatus> tasks_in(const JobStatus& job, std::string_view phase,
                                 std::string_view state);

// Every file under `directory`, by its path from there.
std::vector<std::string> files_under(const std::filesystem::path& directory);

// Waits for a server's or a command's end, and returns its status.
int wait_for_exit(Program& program);
Outcome wait_for_exit(Sidekey& command);

// Waits for a server that was started with --listen 127.0.0.1:0, and returns its address.
std::string listening_address(Sidekey& server);

}  // namespace sidekey::test
