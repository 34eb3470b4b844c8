#include "shared/rpc/gate.h"

#include <algorithm>

namespace sidekey {

std::optional<PeerId> Gate::arrived(PeerId peer, const std::string& host, Millis now) {
  strangers_[peer] = {.host = host, .arrived = now};
  if (strangers_.size() <= limits_.strangers_max) return std::nullopt;
  std::map<std::string_view, size_t> counts;
  for (const auto& [id, stranger] : strangers_) ++counts[stranger.host];
  const PeerId oldest = std::ranges::max_element(strangers_, {}, [&](const auto& each) {
                          return counts[each.second.host];
                        })->first;
  strangers_.erase(oldest);
  return oldest;
}

bool Gate::admit(PeerId peer, Millis now) {
  strangers_.erase(peer);
  if (last_heard_.size() >= limits_.peers_max) return false;
  last_heard_[peer] = now;
  return true;
}

void Gate::heard(PeerId peer, Millis now) {
  if (const auto found = last_heard_.find(peer); found != last_heard_.end()) found->second = now;
}

void Gate::left(PeerId peer) {
  strangers_.erase(peer);
  last_heard_.erase(peer);
}

std::vector<PeerId> Gate::overdue(Millis now) const {
  std::vector<PeerId> peers;
  for (const auto& [peer, stranger] : strangers_)
    if (now - stranger.arrived > limits_.handshake_time) peers.push_back(peer);
  for (const auto& [peer, heard] : last_heard_)
    if (now - heard > limits_.idle_time) peers.push_back(peer);
  return peers;
}

}  // namespace sidekey
