#pragma once

#include "test/simulation/live_table.h"
#include "test/simulation/seed.h"
#include "test/simulation/users.h"

namespace sidekey::sim {

// Writes, reads, indexes and compacts one table, all at once.
class LiveWorkload {
 public:
  LiveWorkload(Cluster& cluster, Users& users, LiveCounts& counts);

  void start();
  // REQUIRES: the faults are over, and the users are done.
  void check_final_state();

 private:
  void note_entry(const LogEntry& entry);
  void write(Client& client);
  Change random_change(const std::vector<std::string>& keys);
  void read(Client& client);
  void manage(Client& client);
  void ensure_built(Client& client, const std::string& index);
  void verify(Client& client);

  Cluster& cluster_;
  World& world_;
  Users& users_;
  LiveCounts& counts_;
  LiveTable table_;
  std::set<std::string> keys_being_written_;
};

}  // namespace sidekey::sim
