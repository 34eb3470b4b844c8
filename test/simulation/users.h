#pragma once

#include "test/simulation/cluster.h"

namespace sidekey::sim {

// The users of a random run, and the failures that they must put up with. Each is a fiber with a
// client of its own.
class Users {
 public:
  // REQUIRES: the world's faults are set.
  explicit Users(Cluster& cluster);

  void add(std::function<void(Client&)> script);
  [[nodiscard]] bool finished() const { return at_work_ == 0; }

  // At times pauses or throttles the job for a while. Client::wait_for resumes it.
  void meddle(Client& client, JobId job);

  // A job may fail only by using up its retries on injected faults.
  JobState outcome(const JobStatus& job);
  // A query may fail only if a fault can have cost it its hold on the table.
  void try_query(const Client& client, const std::function<void()>& query);

 private:
  Cluster& cluster_;
  World& world_;
  // One of those moves its connection's hold to another revision.
  bool old_reads_may_arrive_;
  int at_work_ = 0;
};

}  // namespace sidekey::sim
