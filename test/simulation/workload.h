#pragma once

#include "test/simulation/model.h"
#include "test/simulation/users.h"

namespace sidekey::sim {

// Loads a table that then stays as it is, and builds, drops and queries its indexes.
class Workload {
 public:
  Workload(Cluster& cluster, Users& users, uint64_t rows_variant);

  void start();
  // A build and queries that must all succeed. REQUIRES: the faults are over.
  void check_final_state();

 private:
  using Names = std::vector<std::string>;

  void load(Client& client);
  // Nobody else touches these indexes, so their owner knows what state they must be in.
  void manage_indexes(Client& client, const Names& indexes);
  std::optional<IndexState> build(Client& client, const Names& indexes);
  void verify(Client& client, const Names& indexes);
  void drop(Client& client, const Names& indexes);
  void expect_state(Client& client, const Names& indexes, std::optional<IndexState> state);
  void read(Client& client);

  Cluster& cluster_;
  World& world_;
  Users& users_;
  Rows rows_;
  std::map<std::string, uint64_t> checksums_;
};

}  // namespace sidekey::sim
