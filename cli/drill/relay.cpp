#include "cli/drill/relay.h"

#include <poll.h>

#include <list>
#include <vector>

#include "shared/base/clock.h"

namespace sidekey {
namespace {

constexpr Millis look_interval{20};

struct Passage {
  Socket client;
  Socket server;
};

// Returns whether the connection lives on.
bool pass_on(const pollfd& polled, const Socket& from, const Socket& to) {
  if (polled.revents == 0) return true;
  const std::string bytes = from.receive();
  return !bytes.empty() && to.send(bytes);
}

}  // namespace

Relay::Relay(const ReservedPort& server)
    : server_(server), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Relay::run(const std::stop_token& stop) {
  std::list<Passage> passages;
  while (!stop.stop_requested()) {
    std::vector<pollfd> polled;
    for (const auto& [client, server] : passages)
      for (const Socket* end : {&client, &server})
        polled.push_back({.fd = end->descriptor(), .events = POLLIN});
    polled.push_back({.fd = listener_.descriptor(), .events = POLLIN});
    if (::poll(polled.data(), polled.size(), look_interval.count()) <= 0) continue;
    if (cut_) {
      std::this_thread::sleep_for(look_interval);
      continue;
    }

    auto ends = polled.begin();
    for (auto passage = passages.begin(); passage != passages.end(); ends += 2) {
      const bool lives = pass_on(ends[0], passage->client, passage->server) &&
                         pass_on(ends[1], passage->server, passage->client);
      passage = lives ? std::next(passage) : passages.erase(passage);
    }
    if (polled.back().revents == 0) continue;
    if (auto client = port_.accept())
      if (auto server = server_.connect())
        passages.push_back({.client = std::move(*client), .server = std::move(*server)});
  }
}

}  // namespace sidekey
