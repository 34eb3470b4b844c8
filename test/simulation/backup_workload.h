#pragma once

#include "test/simulation/live_table.h"
#include "test/simulation/tally.h"
#include "test/simulation/users.h"

namespace sidekey::sim {

// Backs up the cluster twice to one folder while the other users go on, and restores the second
// backup into another cluster.
class BackupWorkload {
 public:
  BackupWorkload(Cluster& cluster, Users& users, const LiveTable& live, Tally& tally)
      : cluster_(cluster), world_(cluster.world), users_(users), live_(live), tally_(tally) {}

  void start();
  // An attempt that was given up must not have spoilt the backup since.
  void check_final_state() { check_folder(); }

  // REQUIRES: the backups are done, and `fresh` is a cluster with no tables.
  void start_restore(Cluster& fresh, Users& its_users) const;
  // REQUIRES: the faults of `fresh` are over, and its users are done.
  void check_restored(Cluster& fresh);

 private:
  void back_up(Client& client);
  void check_folder();

  Cluster& cluster_;
  World& world_;
  Users& users_;
  const LiveTable& live_;
  Tally& tally_;
  // The latest backup is of this moment, and of one of these states of the live table.
  int64_t time_ms_ = 0;
  size_t first_live_state_ = 0;
  size_t last_live_state_ = 0;
};

}  // namespace sidekey::sim
