#include "shared/rpc/master_link.h"

#include <catch2/catch_test_macros.hpp>

namespace sidekey::test {
namespace {

// The first two connections both reach the standby, whatever name they were dialled by.
struct TradedAddresses final : Network, Clock {
  PeerId connect(const std::string& address) override {
    const PeerId peer = ++dialled;
    leads[peer] = peer > 2 && address == "master";
    return peer;
  }
  void send(PeerId /*peer*/, Message /*message*/) override {}
  void close(PeerId peer) override { leads.erase(peer); }
  [[nodiscard]] Millis now() const override { return time; }
  [[nodiscard]] Millis calendar_time() const override { return time; }

  std::map<PeerId, bool> leads;
  PeerId dialled = 0;
  Millis time{};
};

}  // namespace

TEST_CASE("names that all lead to the standby are dialled again, until one leads to the master") {
  TradedAddresses world;
  MasterLink link(world, world, {"master", "standby"});
  for (; world.time < Millis(30'000); world.time += Millis(tick_interval_ms)) {
    link.tick();
    for (const auto& [peer, leads] : world.leads)
      link.on_welcome(peer, {.cluster = "c", .master = leads});
  }
  CHECK(link.master() != nullptr);
  CHECK(world.dialled == 4);
}

}  // namespace sidekey::test
