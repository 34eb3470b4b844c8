#pragma once

#include "cli/client.h"
#include "cli/node.h"

namespace sidekey {

// What a command will do, which decides what it needs of a data directory.
enum class Intent : uint8_t { read, run_jobs, create };

// A client of the cluster at --connect; or, on --data, of a coordinator and a worker that run in
// this process. The command's code is the same for both.
class Session {
 public:
  Session(const Arguments& arguments, Intent intent);

  [[nodiscard]] bool embedded() const { return coordinator_ != nullptr; }
  Client& client() { return *client_; }

  // Call after writing. With no server to carry on, this process sees the compactions and index
  // updates through that the writes called for.
  void finish_upkeep();

 private:
  std::unique_ptr<CoordinatorNode> coordinator_;
  std::unique_ptr<WorkerNode> worker_;
  std::unique_ptr<Client> client_;
};

}  // namespace sidekey
