#pragma once

#include "shared/rpc/network.h"

namespace sidekey {

// What a master has to say. It is sent only once the records behind it are durable.
struct Outbox {
  std::vector<std::pair<PeerId, Message>> messages;
  // Something in it tells a client how things stand, which a deposed master cannot know.
  bool needs_lead = false;

  void send(PeerId peer, Message message) { messages.emplace_back(peer, std::move(message)); }
};

}  // namespace sidekey
