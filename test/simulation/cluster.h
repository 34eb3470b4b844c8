#pragma once

#include "test/simulation/bucket.h"
#include "test/simulation/client.h"
#include "test/simulation/etcd.h"
#include "test/simulation/small_jobs.h"

namespace sidekey::sim {

struct Setup {
  uint64_t seed = 1;
  bool print_trace = false;
  size_t coordinators = 2;
  size_t workers = 3;
  uint32_t slots = 2;
  size_t slot_memory_bytes = size_t{256} << 10;
  const JobKinds* kinds = &small_job_kinds();
  bool skewed_clocks = false;
  bool audited = true;
};

// The product's coordinators and workers, on a simulated network, store and log.
class Cluster {
 public:
  explicit Cluster(const Setup& setup = {});
  ~Cluster();

  Client& add_client();
  Etcd& etcd() { return logs_.back(); }

  // The living coordinators and workers.
  [[nodiscard]] std::vector<Process*> servers() const;
  [[nodiscard]] Process& server(const std::string& name) const;
  // The living coordinator that began the latest term, if there is one.
  [[nodiscard]] Process* master() const;

  // A new process takes its place after `down`. Its peers hear of the crash after `notice`.
  // These do nothing to a process that is no living server.
  void crash(const Process& process, Millis down, Millis notice = {});
  // As SIGTERM does: a master hands over first, and a worker winds down.
  void terminate(const Process& process, Millis down);
  void start_worker(const std::string& role);
  // Crashes every server, and loses what was not synced.
  void cut_power(Millis down);
  // Recovers into an empty log, with new coordinators. The old ones run on, with the old log.
  // Returns how many files were set aside.
  size_t recover();
  // Why each coordinator of an old log stopped itself.
  [[nodiscard]] const std::vector<std::string>& exits() const { return exits_; }

  // Disconnects the clients. Then every job must end, the store must come to hold only what is
  // needed, and it and each coordinator must agree with the log.
  void check_at_rest();

  World world;
  Disk disk{world};
  Bucket bucket{world, disk};
  Auditor auditor{world, disk};
  Switchboard switchboard{world};

 private:
  struct Node;
  class CoordinatorNode;
  class WorkerNode;

  Process& add_server_process(const std::string& role);
  void start_coordinator(const std::string& address);
  void start_coordinators();
  void add_log();
  [[nodiscard]] Node* find(const Process& process) const;
  [[nodiscard]] bool coordinators_agree() const;
  bool store_has_catalog();

  Setup setup_;
  std::deque<Etcd> logs_;
  std::vector<std::string> addresses_;
  std::map<std::string, int> lives_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::deque<Client> clients_;
  std::vector<std::string> exits_;
};

}  // namespace sidekey::sim
