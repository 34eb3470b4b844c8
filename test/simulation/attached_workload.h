#pragma once

#include "test/simulation/attached_table.h"
#include "test/simulation/index_owner.h"

namespace sidekey::sim {

// Attaches a folder, and then indexes and queries it while its files change.
class AttachedWorkload {
 public:
  AttachedWorkload(Cluster& cluster, Users& users, Tally& tally);

  void start();
  // REQUIRES: the faults are over, and the users are done.
  void check_final_state();

 private:
  void tend(Client& client, IndexOwner& index);
  void change_a_file_within(Millis delay_max);
  void read(Client& client, IndexOwner& index);
  AttachedQuery random_query(const std::string& column);

  Cluster& cluster_;
  World& world_;
  Users& users_;
  AttachedTable table_;
  std::vector<IndexOwner> indexes_;
};

}  // namespace sidekey::sim
