#pragma once

#include "test/simulation/cluster.h"
#include "test/simulation/model.h"

namespace sidekey::sim {

// The users of a random run. Each is a fiber with a client of its own, and checks every reply
// against the model.
class Workload {
 public:
  Workload(Cluster& cluster, uint64_t rows_variant);

  void start();
  [[nodiscard]] bool finished() const { return users_at_work_ == 0; }
  // A build and queries that must all succeed. REQUIRES: the faults are over.
  void check_final_state();

 private:
  using Names = std::vector<std::string>;

  void add_user(std::function<void(Client&)> script);
  void load(Client& client);
  // Nobody else touches these indexes, so their owner knows what state they must be in.
  void manage_indexes(Client& client, const Names& indexes);
  std::optional<IndexState> build(Client& client, const Names& indexes);
  void verify(Client& client, const Names& indexes);
  void drop(Client& client, const Names& indexes);
  void expect_state(Client& client, const Names& indexes, std::optional<IndexState> state);
  void read(Client& client);

  // A job may fail only by using up its retries on injected faults.
  JobState outcome(const JobStatus& job);

  Cluster& cluster_;
  World& world_;
  Rows rows_;
  std::map<std::string, uint64_t> checksums_;
  // One of those moves its connection's hold to another revision.
  bool old_reads_may_arrive_ = false;
  int users_at_work_ = 0;
};

}  // namespace sidekey::sim
