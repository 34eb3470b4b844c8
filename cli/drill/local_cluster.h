#pragma once

#include <deque>

#include "cli/drill/local_etcd.h"
#include "cli/drill/relay.h"
#include "shared/rpc/messages.h"

namespace sidekey {

class Client;

struct ClusterPlan {
  std::filesystem::path sidekey;
  std::filesystem::path etcd;  // Empty for a lone coordinator with its log in RocksDB.
  size_t workers = 3;
};

struct LocalCoordinator {
  ReservedPort port;
  ReservedPort http_port;
  std::unique_ptr<Relay> etcd_link;  // Its only way to etcd.
  std::unique_ptr<Program> program;
};

// Real processes on loopback: etcd, a master and its standby, and workers of one slot each. They
// and their files go with this object. Use it from one thread.
class LocalCluster {
 public:
  // Returns once every process has joined.
  explicit LocalCluster(ClusterPlan plan);
  ~LocalCluster();

  // For --connect.
  [[nodiscard]] std::string addresses() const;
  [[nodiscard]] std::string store() const { return directory_ / "store"; }

  // REQUIRES: the plan has an etcd.
  LocalEtcd& etcd() { return *etcd_; }
  std::deque<LocalCoordinator>& coordinators() { return coordinators_; }
  std::deque<Program>& workers() { return workers_; }

  // The calls below throw if a process crashes, or if no master answers within local_patience.
  Client& client() { return *client_; }
  LocalCoordinator& master();
  uint64_t term();
  // With its tasks and events.
  JobStatus job(JobId id);
  // `name` is the one in task statuses.
  Program& worker_named(const std::string& name);

  // Does not wait for it to join.
  Program& add_worker();
  void wait_until_joined(const LocalCoordinator& coordinator);
  void wait_until_joined(const Program& worker);

  void require_no_crash();
  // The last that each sidekey process said.
  [[nodiscard]] std::string last_messages() const;

 private:
  void add_coordinator();
  std::vector<ProcessStatus> processes();

  ClusterPlan plan_;
  TemporaryDirectory directory_;
  std::unique_ptr<LocalEtcd> etcd_;
  std::deque<LocalCoordinator> coordinators_;
  std::deque<Program> workers_;
  std::unique_ptr<Client> client_;
};

}  // namespace sidekey
