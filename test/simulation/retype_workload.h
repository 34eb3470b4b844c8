#pragma once

#include "test/simulation/index_owner.h"

namespace sidekey::sim {

// Turns a column of digits from text into numbers, at times against a write. The texts have leading
// zeros and the numbers have none, so each cell of an answer shows whether it was converted.
class RetypeWorkload {
 public:
  RetypeWorkload(Cluster& cluster, Users& users, Tally& tally);

  void start();
  // REQUIRES: the faults are over, and the users are done.
  void check_final_state();

 private:
  void put_rows(Client& client, uint64_t count);
  void retype(Client& client);
  // While a retype runs, an answer may show texts or numbers, but never some of each.
  Answer read(Client& client, const std::string& index, bool retype_runs);
  [[nodiscard]] std::vector<TextRow> expected_rows(uint64_t least, bool as_numbers) const;

  Cluster& cluster_;
  World& world_;
  Users& users_;
  Tally& tally_;
  IndexOwner index_;
  std::map<std::string, uint64_t> values_;  // By row key.
  bool is_retyped_ = false;
};

}  // namespace sidekey::sim
