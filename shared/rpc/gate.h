#pragma once

#include <map>
#include <string>
#include <vector>

#include "shared/base/clock.h"
#include "shared/rpc/network.h"

namespace sidekey {

struct ConnectionLimits {
  size_t peers_max = 4096;
  size_t strangers_max = 256;  // Connections that have yet to prove the token.
  Millis handshake_time{10'000};
  Millis idle_time{600'000};
};

// Decides which of a server's connections must go.
//
// A new connection is never turned away for the sake of strangers: room is made at the cost of the
// host that has most of them, so they cannot lock a real peer out.
class Gate {
 public:
  Gate() = default;
  explicit Gate(ConnectionLimits limits) : limits_(limits) {}

  // Returns the stranger that must make room, if any.
  std::optional<PeerId> arrived(PeerId peer, const std::string& host, Millis now);
  // The peer has proved the token. False if there are too many such already.
  bool admit(PeerId peer, Millis now);
  void heard(PeerId peer, Millis now);
  void left(PeerId peer);
  [[nodiscard]] std::vector<PeerId> overdue(Millis now) const;

 private:
  struct Stranger {
    std::string host;
    Millis arrived;
  };

  ConnectionLimits limits_;
  std::map<PeerId, Stranger> strangers_;  // Oldest first, since ids rise.
  std::map<PeerId, Millis> last_heard_;
};

}  // namespace sidekey
