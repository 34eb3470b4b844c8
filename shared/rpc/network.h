#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "shared/rpc/messages.h"

namespace sidekey {

// One connection, as one of its ends knows it. Never reused.
using PeerId = uint64_t;

// Why a connection that this process dialled came to nothing, where that is more than silence.
struct Rebuff {
  std::string reason;
  bool lasting = false;  // Trying again will not help.
};

// No call blocks or fails. A connection that cannot be made, or breaks, is reported as closed.
class Network {
 public:
  virtual ~Network() = default;
  virtual PeerId connect(const std::string& address) = 0;
  // The one call that other threads than the actor's may make.
  virtual void send(PeerId peer, Message message) = 0;
  virtual void close(PeerId peer) = 0;
  // Of the peer whose on_closed() is under way.
  [[nodiscard]] virtual std::optional<Rebuff> rebuff() const { return std::nullopt; }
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
