#pragma once

#include <cstdint>
#include <string>

#include "shared/rpc/messages.h"

namespace sidekey {

// One connection, as one of its ends knows it. Never reused.
using PeerId = uint64_t;

// No call blocks or fails. A connection that cannot be made, or breaks, is reported as closed.
class Network {
 public:
  virtual ~Network() = default;
  virtual PeerId connect(const std::string& address) = 0;
  // The one call that other threads than the actor's may make.
  virtual void send(PeerId peer, Message message) = 0;
  virtual void close(PeerId peer) = 0;
};

// The logic of a process. It has no thread or socket of its own, so a simulation can run it.
class Actor {
 public:
  virtual ~Actor() = default;
  virtual void on_message(PeerId peer, Message message) = 0;
  virtual void on_closed(PeerId peer) = 0;
  // Called after each group of events, and at least every tick_interval_ms.
  virtual void tick() = 0;
};

constexpr int tick_interval_ms = 50;

}  // namespace sidekey
