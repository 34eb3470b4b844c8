#include <catch2/catch_test_macros.hpp>

#include "shared/rpc/frames.h"
#include "shared/rpc/gate.h"

namespace sidekey::test {
namespace {

constexpr size_t small_limit = 4096;
const std::string over_half(3000, 'x');
const std::string too_much(5000, 'x');

template <class T>
T as_sent(T message) {
  std::string bytes = make_frame(std::move(message), small_limit).frame;
  std::optional<Message> arrived;
  take_frames(bytes, [&](Message each) { arrived = std::move(each); });
  return std::get<T>(arrived.value_or(Hello()));
}

bool names_limit(const std::optional<Failure>& failure) {
  return failure && failure->kind == ErrorKind::invalid && failure->message.contains("the limit");
}

}  // namespace

TEST_CASE("rpc: a call or an answer over the limit fails the call") {
  for (const Message& call :
       {Message(Request{.id = 7, .body = Upload{.bytes = too_much}}),
        Message(ReadCall{.id = 7, .table = std::make_shared<Table>(), .params = too_much})}) {
    const Outgoing outgoing = make_frame(call, small_limit);
    const Reply refusal = outgoing.refusal.value_or(Reply());
    CHECK(outgoing.frame.empty());
    CHECK(refusal.id == 7);
    CHECK(names_limit(std::get<Failure>(refusal.body)));
  }
  const Reply reply = as_sent(Reply{.id = 7, .body = ReadResult{.bytes = too_much}});
  CHECK(reply.id == 7);
  CHECK(names_limit(std::get<Failure>(reply.body)));
}

TEST_CASE("rpc: tasks and results that are too large together go in turn, and alone fail") {
  const auto order = [](AttemptId id, const std::string& spec) {
    return Order{.attempt = id, .assignment = Assignment{.spec = spec}};
  };
  const auto orders = as_sent(Orders{.attempts = {order(1, over_half), order(2, over_half)}});
  CHECK(orders.attempts.at(0).assignment.value_or(Assignment()).spec == over_half);
  CHECK(!orders.attempts.at(1).assignment);
  const auto refused = as_sent(Orders{.attempts = {order(1, too_much)}}).attempts.at(0);
  CHECK(refused.assignment.value_or(Assignment()).refusal.contains("the limit"));

  const auto done = [](AttemptId id, const std::string& summary) {
    return AttemptReport{.attempt = id, .result = TaskResult{.summary = summary}};
  };
  const auto report = as_sent(Report{.attempts = {done(1, over_half), done(2, over_half)}});
  CHECK(report.attempts.at(0).result.has_value());
  CHECK((!report.attempts.at(1).result && !report.attempts.at(1).failure));
  CHECK(names_limit(as_sent(Report{.attempts = {done(1, too_much)}}).attempts.at(0).failure));
}

TEST_CASE("rpc: strangers make room at the cost of the host that has most") {
  Gate gate({.peers_max = 1, .strangers_max = 3});
  CHECK(!gate.arrived(1, "worker", {}));
  CHECK(!gate.arrived(2, "scanner", {}));
  CHECK(!gate.arrived(3, "scanner", {}));
  for (PeerId peer = 4; peer < 10; ++peer) CHECK(gate.arrived(peer, "scanner", {}) == peer - 2);

  CHECK(gate.admit(1, {}));
  CHECK(!gate.admit(9, {}));
  gate.left(1);
  CHECK(gate.admit(8, {}));
}

TEST_CASE("rpc: dribbling does not lengthen a handshake, and talking puts off idleness") {
  Gate gate({.handshake_time = Millis(10), .idle_time = Millis(100)});
  for (const PeerId peer : {1, 2, 3}) gate.arrived(peer, "host", {});
  gate.admit(2, {});
  gate.admit(3, {});
  CHECK(gate.overdue(Millis(10)).empty());
  gate.heard(1, Millis(9));
  CHECK(gate.overdue(Millis(11)) == std::vector<PeerId>{1});
  gate.heard(3, Millis(90));
  CHECK(gate.overdue(Millis(101)) == std::vector<PeerId>{1, 2});
}

}  // namespace sidekey::test
