#pragma once

#include "test/simulation/tally.h"
#include "test/simulation/users.h"

namespace sidekey::sim {

// Exports the indexes of other users, who may update or drop them meanwhile.
class ExportWorkload {
 public:
  ExportWorkload(Cluster& cluster, Users& users, Tally& tally)
      : cluster_(cluster), world_(cluster.world), users_(users), tally_(tally) {}

  void start();
  // An attempt that was given up must not have spoilt a finished export since.
  void check_final_state();

 private:
  struct Choice {
    std::string table;
    std::vector<DataFile> files;
  };

  // Nothing if no index that can be exported has a file yet.
  std::optional<Choice> choose_index(Client& client);
  void export_to(Client& client, const std::string& folder, const Choice& index);
  void check(const std::string& folder);

  Cluster& cluster_;
  World& world_;
  Users& users_;
  Tally& tally_;
  std::map<std::string, Bucket::Files> finished_;  // What each folder must hold.
};

}  // namespace sidekey::sim
