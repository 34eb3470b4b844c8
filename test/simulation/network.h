#pragma once

#include "shared/rpc/network.h"
#include "test/simulation/world.h"

namespace sidekey::sim {

class Host;

// The connections between hosts. Any message may come late, out of order or twice. Requests,
// replies and read calls are lost only with their connection, as over TCP; others also on their
// own.
class Switchboard {
 public:
  explicit Switchboard(World& world) : world_(world) {}

  void listen(const std::string& address, Host& host) { listeners_[address] = &host; }
  PeerId connect(Host& from, const std::string& address);
  void send(PeerId peer, Message message);
  void close(PeerId peer);
  // The host's peers hear of it after `notice`.
  void disconnect(const Host& host, Millis notice);

  // Sees each message that is sent, and returns how long to hold it back.
  std::function<Millis(const Message&)> on_send;

 private:
  struct End {
    Host* host = nullptr;  // Null once it knows that the connection is closed.
    Millis last_arrival{};
  };

  static PeerId far_end(PeerId peer) { return peer ^ 1U; }
  Millis delay_to(PeerId peer);
  void deliver(PeerId to, Millis delay, std::optional<Message> message);

  World& world_;
  std::map<std::string, Host*> listeners_;
  std::vector<End> ends_;  // By PeerId.
};

// What one process has of the network and of time, and its event loop.
class Host final : public Network, public Clock {
 public:
  Host(World& world, Switchboard& switchboard, Process& process)
      : world_(world), switchboard_(switchboard), process_(process) {}

  [[nodiscard]] Process& process() const { return process_; }

  PeerId connect(const std::string& address) override;
  void send(PeerId peer, Message message) override;
  void close(PeerId peer) override;
  [[nodiscard]] Millis now() const override { return world_.now() * process_.clock_percent / 100; }
  [[nodiscard]] Millis calendar_time() const override;

  // Feeds the actor until stop(), and then calls `last_words`.
  void start(Actor& actor, std::function<void()> last_words = [] {});
  // The actor is fed until `done`, and then stops.
  void stop_when(std::function<bool()> done) { done_ = std::move(done); }
  void stop() { stopped_ = true; }
  void wake();
  // No message means that the connection closed.
  void receive(PeerId peer, std::optional<Message> message);

 private:
  void feed(Actor& actor);

  World& world_;
  Switchboard& switchboard_;
  Process& process_;
  std::vector<std::pair<PeerId, std::optional<Message>>> inbox_;
  World::Fiber* loop_ = nullptr;
  bool idle_ = false;
  bool woken_ = true;
  std::function<bool()> done_ = [] { return false; };
  bool stopped_ = false;
};

}  // namespace sidekey::sim
