#pragma once

#include <map>
#include <optional>

#include "shared/base/clock.h"
#include "shared/rpc/network.h"

namespace sidekey {

// Finds the master for a worker or a client.
//
// It stays connected to every coordinator and follows the one that claims the highest epoch. So
// it learns of a new master at once, even while the old one hangs with its connection open.
class MasterLink {
 public:
  MasterLink(Network& network, const Clock& clock, const std::vector<std::string>& addresses);

  void on_welcome(PeerId peer, Welcome welcome);
  // Throws ErrorKind::invalid once no coordinator is left that might take this token.
  void on_closed(PeerId peer);
  void tick();

  struct Master {
    PeerId peer;
    Welcome welcome;
  };
  // Null while no reachable coordinator claims to be master.
  [[nodiscard]] const Master* master() const { return master_ ? &*master_ : nullptr; }
  // Rises whenever master() changes, after which whatever was sent must be sent again.
  [[nodiscard]] uint64_t generation() const { return generation_; }
  // When any coordinator last answered.
  [[nodiscard]] std::optional<Millis> last_heard() const { return last_heard_; }
  // What the last coordinator to answer said of its log and its store. Empty if all is well.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }
  // What more is known of the given addresses than that they are silent. May be empty.
  [[nodiscard]] std::string rebuffs() const;

 private:
  struct Candidate {
    std::optional<PeerId> peer;
    Millis heard{};
    Millis next_try{};
    bool given = false;  // Else a coordinator named it, and it may mean something else here.
    bool answers = false;
    bool failed = false;  // Since it last answered.
    Rebuff rebuff;
  };

  void lose(PeerId peer);
  void drop(PeerId peer, Rebuff rebuff);

  Network& network_;
  const Clock& clock_;
  std::map<std::string, Candidate> candidates_;
  std::optional<Master> master_;
  std::string cluster_;
  Epoch newest_;
  uint64_t generation_ = 0;
  std::optional<Millis> last_heard_;
  std::string trouble_;
};

}  // namespace sidekey
