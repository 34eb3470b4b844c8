#pragma once

#include <atomic>
#include <thread>

#include "cli/drill/loopback.h"

namespace sidekey {

// Passes connections on to a local server, and can be cut.
//
// A cut is silence, as on a real network: nothing is refused or closed, and what was sent
// meanwhile arrives late, once the cut is mended.
class Relay {
 public:
  // `server` must outlive it.
  explicit Relay(const ReservedPort& server);

  [[nodiscard]] std::string url() const { return port_.url(); }
  void cut() { cut_ = true; }
  void mend() { cut_ = false; }

 private:
  void run(const std::stop_token& stop);

  const ReservedPort& server_;
  ReservedPort port_;
  const Socket& listener_ = port_.listen();
  std::atomic<bool> cut_ = false;
  std::jthread thread_;
};

}  // namespace sidekey
