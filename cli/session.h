#pragma once

#include "cli/client.h"
#include "cli/directory_locks.h"
#include "cli/node.h"

namespace sidekey {

// What a command will do, which decides what it needs of a data directory.
enum class Intent : uint8_t { read, run_jobs, create };

// A client of the cluster at --connect; or, on --data, of a coordinator and a worker that run in
// this process, or in another command on that directory for as long as that one lasts. The
// command's code is the same for all.
class Session {
 public:
  Session(const Arguments& arguments, Intent intent);

  // Whether this process coordinates and runs the tasks, which can therefore open its files.
  [[nodiscard]] bool embedded() const { return coordinator_ != nullptr && runs_tasks_; }
  // With no server, jobs go on only while this process lives.
  [[nodiscard]] bool runs_tasks() const { return runs_tasks_; }
  Client& client() { return *client_; }

  // Call after writing. With no server to carry on, the process that runs the tasks sees the
  // compactions and index updates through that the writes called for.
  void finish_upkeep();

 private:
  void take_free_roles();

  Arguments node_arguments_;
  Intent intent_;
  std::optional<DirectoryLocks> locks_;
  bool runs_tasks_ = false;
  std::unique_ptr<CoordinatorNode> coordinator_;
  std::unique_ptr<WorkerNode> worker_;
  std::unique_ptr<Client> client_;
};

}  // namespace sidekey
