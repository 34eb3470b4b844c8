#pragma once

#include "client/client.h"
#include "server/directory_locks.h"
#include "server/node.h"

namespace sidekey {

// What a client will do, which decides what it needs of a data directory.
enum class Intent : uint8_t { read, run_jobs, create };

// A client of a data directory, with no server. The coordinator and the worker run in this process;
// or in another that uses the directory, for as long as that one lasts.
class DirectorySession {
 public:
  // The directory is the options' own. `listener` must outlive the session.
  DirectorySession(WorkerOptions options, Intent intent, ClientListener& listener);

  // Whether this process coordinates and runs the tasks, which can therefore open its files.
  [[nodiscard]] bool embedded() const { return coordinator_ != nullptr && runs_tasks_; }
  // If so, jobs go on only while this process lives.
  [[nodiscard]] bool runs_tasks() const { return runs_tasks_; }
  Client& client() { return *client_; }

 private:
  void take_free_roles();

  WorkerOptions options_;
  Intent intent_;
  DirectoryLocks locks_;
  bool runs_tasks_ = false;
  std::unique_ptr<CoordinatorNode> coordinator_;
  std::unique_ptr<WorkerNode> worker_;
  std::unique_ptr<Client> client_;
};

}  // namespace sidekey
