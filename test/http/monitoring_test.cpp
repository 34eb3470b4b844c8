#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <deque>

#include "test/cluster/orders.h"
#include "test/http/curl.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

void wait_for_metric(const std::string& url, const std::string& line) {
  wait_for(line, [&] { return curl(url + "/metrics").body.contains("\n" + line + "\n"); });
}

void check_with_promtool(const std::string& url) {
  const TemporaryDirectory directory;
  const std::string metrics = write_file(directory / "metrics", curl(url + "/metrics").body);
  const Outcome outcome = run_program(
      {"/bin/sh", "-c", R"("$0" check metrics <"$1")", needed_program("promtool"), metrics});
  INFO(outcome.err);
  CHECK(outcome.status == 0);
}

std::string answer_to(const ReservedPort& port, const std::string& bytes) {
  const auto socket = port.connect();
  if (!socket || !socket->send(bytes)) refuse("the server no longer listens");
  std::string all;
  for (std::string more; !(more = socket->receive()).empty();) all += more;
  return all;
}

}  // namespace

TEST_CASE("health and metrics follow a pair through a failover and an etcd outage") {
  TestCluster cluster(Coordinators::pair, /*workers=*/0);
  const auto worker = cluster.cli().start({"worker", "--threads=2", "--http=127.0.0.1:0"});
  const std::string worker_url = http_url(*worker);
  LocalCoordinator& first = cluster.master();
  auto& both = cluster.coordinators();
  const std::string master = first.http_port.url();
  const std::string standby = both[&first == &both[0] ? 1 : 0].http_port.url();
  wait_for_readiness(master, "master");
  wait_for_readiness(standby, "standby");
  wait_for_readiness(worker_url, "worker");
  load_orders(cluster.cli());

  wait_for_metric(master, R"(sidekey_jobs{state="done"} 1)");
  wait_for_metric(master, "sidekey_slots 2");
  wait_for_metric(standby, "sidekey_master 0");
  for (const std::string& url : {master, standby, worker_url}) {
    check_with_promtool(url);
    CHECK_FALSE(curl(url + "/metrics").body.contains("orders"));
  }

  first.program->kill();
  wait_for_readiness(standby, "master");
  wait_for_metric(standby, "sidekey_term 2");
  wait_for_metric(standby, "sidekey_tables 1");

  cluster.etcd().program().kill();
  wait_for("the master not to be ready", [&] { return curl(standby + "/readyz").status == 503; });
  CHECK(curl(standby + "/healthz").status == 200);
}

TEST_CASE("a JSON log has one event a line, with its fields, whatever users name things") {
  const TemporaryDirectory directory;
  Sidekey server(
      {"serve", "--data", directory / "data", "--listen=127.0.0.1:0", "--log-format=json"});
  wait_for_readiness(http_url(server), "master");
  const auto events = [&] { return Outcome{.out = server.err_so_far()}.rows(); };
  const auto with = [&](const char* name) {
    for (const auto& event : events())
      if (const auto* value = event.as_object().if_contains(name)) return *value;
    return boost::json::value();
  };
  const std::string table = R"(a","level":"forged)";
  Cli({"--connect", with("address").as_string().c_str()})
      .ok({"load", table, write_file(directory / "a.csv", "id\n1\n")});
  server.process().signal(SIGTERM);
  CHECK(wait_for_exit(server).status == 0);

  CHECK(with("term") == 1);
  CHECK(std::ranges::any_of(events(), [&](const auto& event) {
    return std::string_view(event.at("message").as_string()).contains(table);
  }));
  for (const auto& event : events()) {
    CHECK(event.at("level") == "info");
    CHECK(event.at("time").as_string().ends_with('Z'));
  }
}

TEST_CASE("bad requests and idle connections leave HTTP serving") {
  TestCluster cluster(Coordinators::one, /*workers=*/0);
  const ReservedPort& port = cluster.master().http_port;
  CHECK(answer_to(port, "\x16\x03\x01 rubbish\r\n\r\n").starts_with("HTTP/1.1 400 "));
  CHECK(answer_to(port, "GET /healthz HTTP/1.1\r\nX: " + std::string(20'000, 'x') + "\r\n\r\n")
            .starts_with("HTTP/1.1 431 "));
  const std::string two = answer_to(
      port, "GET /healthz HTTP/1.1\r\n\r\nHEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n");
  CHECK(two.contains("\r\n\r\nok\nHTTP/1.1 200 OK\r\n"));
  CHECK(two.ends_with("\r\n\r\n"));

  std::deque<std::optional<Socket>> idle;
  while (idle.size() < 300) idle.push_back(port.connect());
  CHECK(curl(port.url() + "/healthz").body == "ok\n");

  cluster.master().program->ask_to_stop();
  CHECK(wait_for_exit(*cluster.coordinators()[0].program) == 0);
}

TEST_CASE("a standby does not link to a master's console whose URL is its own") {
  const LocalEtcd etcd(find_etcd());
  const TemporaryDirectory store;
  const auto coordinator = [&](const ReservedPort& http) {
    return Words{"coordinator", "--store",      store.path(),
                 "--etcd",      etcd.url(),     "--listen=127.0.0.1:0",
                 "--http",      http.address(), "--http-url=http://same.example"};
  };
  const std::array<ReservedPort, 2> ports;
  const Sidekey master(coordinator(ports[0]));
  wait_for_readiness(ports[0].url(), "master");
  const Sidekey standby(coordinator(ports[1]));
  wait_for_readiness(ports[1].url(), "standby");
  boost::json::value self;
  wait_for("the two to meet", [&] {
    self = curl(ports[1].url() + "/api/coordinator").json();
    return self.at("coordinators").as_array().size() == 2;
  });
  for (const auto& each : self.at("coordinators").as_array())
    CHECK(each.at("console").is_null() == (each.at("address") == self.at("master")));
}

TEST_CASE("a taken HTTP port is named") {
  const TemporaryDirectory directory;
  ReservedPort port;
  port.listen();
  Sidekey server(
      {"serve", "--data", directory / "data", "--listen=127.0.0.1:0", "--http", port.address()});
  check_failure(wait_for_exit(server), 1, {"cannot serve HTTP on " + port.address()});
}

}  // namespace sidekey::test
