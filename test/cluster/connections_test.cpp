#include <algorithm>
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <deque>
#include <random>

#include "shared/rpc/frames.h"
#include "shared/rpc/gate.h"
#include "shared/rpc/tls.h"
#include "test/cluster/orders.h"
#include "test/support/piped.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

std::string frame_header(uint32_t size) {
  return "SDKY" + std::string(reinterpret_cast<const char*>(&size), sizeof size);
}

std::string noise(size_t size) {
  static std::mt19937 random(Catch::getSeed());
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  return bytes;
}

Socket connect_to(const ReservedPort& port) {
  auto socket = port.connect();
  if (!socket) refuse("the server no longer listens");
  return std::move(*socket);
}

std::string receive_to_end(const Socket& socket) {
  std::string all;
  for (std::string more; !(more = socket.receive()).empty();) all += more;
  return all;
}

// Has the token, and sends whatever it likes.
struct TrustedPeer {
  explicit TrustedPeer(const ReservedPort& port) : socket(connect_to(port)) {
    for (tls.decrypt({}, heard); !tls.established(); listen())
      REQUIRE(socket.send(tls.take_output()));
  }
  void listen() {
    const std::string bytes = socket.receive();
    REQUIRE(!bytes.empty());
    on_the_wire += bytes;
    tls.decrypt(bytes, heard);
  }
  void say(std::string_view bytes) {
    tls.encrypt(bytes);
    REQUIRE(socket.send(tls.take_output()));
  }

  TlsContext context{find_token()};
  Tls tls{context, Tls::Side::client};
  Socket socket;
  std::string on_the_wire;
  std::string heard;
};

}  // namespace

TEST_CASE("connections: random bytes and oversized frames are refused, and the server goes on") {
  TestCluster cluster(Coordinators::one, /*workers=*/1);
  const ReservedPort& port = cluster.master().port;

  for (size_t size = 8; size <= 400; size += 8) {
    // The first byte keeps them from passing for the start of a longer TLS record.
    const Socket socket = connect_to(port);
    REQUIRE(socket.send("\x01\x01" + noise(size)));
    CHECK(receive_to_end(socket).size() <= 7);  // An alert at most.
  }
  for (const std::string& bytes : {noise(64), frame_header(0), frame_header(64) + noise(64),
                                   frame_header(message_bytes_max + 1), frame_header(-1)}) {
    TrustedPeer peer(port);
    peer.say(bytes);
    CHECK(peer.socket.receive().empty());
  }
  TrustedPeer unfinished(port);
  unfinished.say(frame_header(1'000'000) + noise(10));

  load_orders(cluster.cli());
  CHECK(cluster.term() == 1);
}

TEST_CASE("connections: nothing is said in the clear, nor done, for a peer without TLS") {
  TestCluster cluster(Coordinators::one, /*workers=*/0);
  const ReservedPort& port = cluster.master().port;
  const std::string hello = make_frame(Hello()).frame;

  TrustedPeer peer(port);
  peer.say(hello);
  while (!peer.heard.contains(cluster.store())) peer.listen();
  CHECK(!peer.on_the_wire.contains(cluster.store()));

  const Socket bare = connect_to(port);
  REQUIRE(bare.send(hello + make_frame(Request{.id = 1, .body = ListProcesses()}).frame));
  CHECK(receive_to_end(bare).size() <= 7);  // An alert at most.
  // It was dropped for what it sent, and not later for being slow to shake hands.
  CHECK(cluster.master().program->messages().contains("does not speak sidekey's protocol"));
}

TEST_CASE("connections: a server that shows a certificate in place of the token is refused") {
  const TemporaryDirectory directory;
  const std::string openssl = find_etcd().replace_filename("openssl");
  REQUIRE(run_program({openssl, "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj",
                       "/CN=127.0.0.1", "-keyout", directory / "key", "-out", directory / "cert"})
              .status == 0);
  const ReservedPort port;
  const Program impostor("impostor",
                         {openssl, "s_server", "-www", "-accept", port.address(), "-key",
                          directory / "key", "-cert", directory / "cert"},
                         directory.path());
  wait_for("openssl to listen", [&] { return port.connect().has_value(); });
  check_failure(Cli({"--connect", port.address()}).run({"tables"}), 1,
                {"does not speak sidekey's protocol", "certificate verify failed"});
}

TEST_CASE("connections: more silent strangers than the limit lock nobody out") {
  TestCluster cluster(Coordinators::one, /*workers=*/1);
  std::deque<Socket> strangers;
  while (strangers.size() < ConnectionLimits().strangers_max + 50)
    strangers.push_back(connect_to(cluster.master().port));
  load_orders(cluster.cli());
  CHECK(strangers.front().receive().empty());
}

TEST_CASE("connections: a shell and a blocked query carry on after being closed as idle") {
  const TemporaryDirectory directory;
  const ReservedPort port;
  Sidekey server(
      {"serve", "--data", directory / "data", "--listen", port.address(), "--idle-timeout=1"});
  const Cli cli({"--connect", listening_address(server)});
  const std::string csv = long_csv();
  cli.ok({"load", "notes", write_file(directory / "notes.csv", csv), "--key", "id"});

  OpenShell shell(cli);
  shell.run("create 't','cf'");
  BlockedCommand query({"query", "notes", "--format=csv", "--connect", port.address()});
  // These fell silent after those, so those are closed too.
  for (int round = 0; round < 2; ++round) {
    TrustedPeer idler(port);
    idler.say(make_frame(Hello()).frame);
    CHECK(!receive_to_end(idler.socket).empty());
  }

  shell.run("put 't','r','cf:a','1'");
  CHECK(cli.rows({"query", "t"}).size() == 1);
  const Outcome read = query.read_to_end();
  CHECK(read.status == 0);
  CHECK((read.out == csv));
}

}  // namespace sidekey::test
