#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "coordinator/log/etcd_client.h"
#include "coordinator/log/etcd_fields.h"
#include "test/cluster/test_cluster.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

Words serve_on(const LocalEtcd& etcd, const TemporaryDirectory& directory) {
  return {"serve", "--store", directory / "store", "--etcd", etcd.url(), "--listen=127.0.0.1:0"};
}

bool succeeds(EtcdClient& client, const std::string& path, const boost::json::object& request) {
  try {
    client.post(path, request);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

TEST_CASE("etcd: its history is compacted only if it is sidekey's alone, or sidekey is told to") {
  const auto [other_key, option, compacts] =
      GENERATE(table<std::string, std::string, bool>({{"", "auto", true},
                                                      {"/a", "auto", false},
                                                      {"/sidekey2/log", "auto", false},
                                                      {"/a", "always", true},
                                                      {"", "never", false}}));
  CAPTURE(other_key, option);
  const LocalEtcd etcd(find_etcd());
  EtcdClient other({.urls = {etcd.url()}}, local_patience);
  if (!other_key.empty()) other.post("/v3/kv/put", {{"key", base64(other_key)}});
  const TemporaryDirectory directory;
  Sidekey server(serve_on(etcd, directory) + Words{"--etcd-compact", option});
  Cli({"--connect", listening_address(server)}).ok({"shell", "-e", "create 't', 'f'"});

  CHECK(succeeds(other, "/v3/kv/range", {{"key", base64("/a")}, {"revision", "2"}}) == !compacts);
  CHECK(server.err_so_far().contains("--auto-compaction-retention") == !compacts);
}

TEST_CASE("etcd: one without its gateway is named as such") {
  const ReservedPort port;
  const ReservedPort peer;
  const TemporaryDirectory directory;
  const Program etcd(
      "etcd",
      {find_etcd(), "--data-dir=" + directory / "data", "--enable-grpc-gateway=false",
       "--listen-client-urls=" + port.url(), "--advertise-client-urls=" + port.url(),
       "--listen-peer-urls=" + peer.url(), "--initial-advertise-peer-urls=" + peer.url(),
       "--initial-cluster=default=" + peer.url()},
      directory.path());
  const Sidekey server(
      {"serve", "--store", directory / "store", "--etcd", port.url(), "--listen=127.0.0.1:0"});
  CHECK_NOTHROW(
      wait_for("the remedy", [&] { return server.err_so_far().contains("enable-grpc-gateway"); }));
}

TEST_CASE("etcd: a full one is named with the remedy, after which the waiting write lands") {
  const LocalEtcd etcd(find_etcd(), {"--quota-backend-bytes=1000000"});
  const TemporaryDirectory directory;
  Sidekey server(serve_on(etcd, directory));
  const Cli cli({"--connect", listening_address(server)});
  cli.ok({"shell", "-e", "create 't', 'f'"});
  EtcdClient other({.urls = {etcd.url()}}, local_patience);
  const boost::json::object filler{{"key", base64("/a")},
                                   {"value", base64(std::string(100'000, 'x'))}};
  wait_for("etcd to fill", [&] { return !succeeds(other, "/v3/kv/put", filler); });

  const auto put = cli.start({"shell", "-e", "put 't', 'r', 'f:a', 'x'"});
  wait_for("the cause to be named", [&] { return put->err_so_far().contains("etcd is full"); });
  CHECK(server.err_so_far().contains("etcdctl alarm disarm"));

  const int64_t revision =
      number_in(other.post("/v3/kv/range", {{"key", base64("/b")}}).at("header"), "revision");
  for (const Words& step : {Words{"compact", "--physical", std::to_string(revision)},
                            Words{"defrag"}, Words{"alarm", "disarm"}})
    REQUIRE(run_program(
                Words{find_etcd().replace_filename("etcdctl"), "--endpoints=" + etcd.url()} + step)
                .status == 0);
  CHECK(wait_for_exit(*put).status == 0);
  CHECK(cli.rows({"query", "t"}).size() == 1);
}

}  // namespace sidekey::test
