#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/cluster/orders.h"

namespace sidekey::test {
namespace {

Words serve_on(const std::string& store, const LocalEtcd& etcd) {
  return {"serve", "--store", store, "--etcd", etcd.url(), "--listen", "127.0.0.1:0"};
}

Outcome recover(const std::string& store, const LocalEtcd& etcd) {
  return Sidekey({"recover", "--store", store, "--etcd", etcd.url(), "--format=jsonl"}).wait();
}

void build_orders(const Cli& cli) {
  load_orders(cli);
  cli.ok(full_speed_build());
}

}  // namespace

TEST_CASE("a coordinator on an empty etcd, or on a new store, refuses and deletes nothing") {
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  build_orders(cluster.cli());
  for (const LocalCoordinator& each : cluster.coordinators()) each.program->kill();
  const std::vector<std::string> files = files_under(cluster.store());

  const TemporaryDirectory elsewhere;
  Sidekey on_new_store(serve_on(elsewhere / "store", cluster.etcd()));
  const Outcome no_store = wait_for_exit(on_new_store);
  CHECK(no_store.status == 1);
  CHECK(no_store.err.contains("check --store"));

  cluster.etcd().destroy();
  cluster.etcd().restart();
  Sidekey on_empty_etcd(serve_on(cluster.store(), cluster.etcd()));
  const Outcome no_log = wait_for_exit(on_empty_etcd);
  CHECK(no_log.status == 1);
  CHECK(no_log.err.contains("sidekey recover"));
  CHECK(files_under(cluster.store()) == files);
}

TEST_CASE("a master that spells the store another way sweeps only dead files") {
  const TemporaryDirectory links;
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  std::filesystem::create_directory_symlink(cluster.store(), links / "link");
  const bool by_link = GENERATE(false, true);
  CAPTURE(by_link);
  build_orders(cluster.cli());
  for (const LocalCoordinator& each : cluster.coordinators()) {
    each.program->ask_to_stop();
    REQUIRE(wait_for_exit(*each.program) == 0);
  }
  const std::vector<std::string> live = files_under(cluster.store() + "/data");
  const std::string dead = write_file(cluster.store() + "/data/i1-a1-99.run", "left by a crash");

  Sidekey server(serve_on(by_link ? links / "link" : cluster.store() + "/", cluster.etcd()));
  const Cli cli({"--connect", listening_address(server)});
  wait_for("a sweep", [&] { return !std::filesystem::exists(dead); });

  CHECK(files_under(cluster.store() + "/data") == live);
  check_index(cli);
}

TEST_CASE("recover restores a cluster whose etcd was lost") {
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  const Cli cli = cluster.cli();
  build_orders(cli);
  const auto built = cli.rows({"job", "show", "2"}).at(0).at("ended");
  const Outcome too_soon = recover(cluster.store(), cluster.etcd());
  CHECK(too_soon.status == 1);
  CHECK(too_soon.err.contains("is not empty"));

  cluster.etcd().destroy();
  cluster.etcd().restart();
  for (const LocalCoordinator& each : cluster.coordinators()) {
    CHECK(wait_for_exit(*each.program) == 1);
    CHECK(each.program->last_messages().contains("sidekey recover"));
  }
  const std::string unknown = "i1-a9999-0.sst";
  write_file(cluster.store() + "/data/" + unknown, "written after the last snapshot");

  const Outcome recovered = recover(cluster.store(), cluster.etcd());
  REQUIRE(recovered.status == 0);
  const auto report = recovered.rows().at(0);
  CHECK(report.at("restored_to") == built);
  CHECK(recovered.err.contains(std::string(built.as_string())));
  CHECK(report.at("tables") == 1);
  CHECK(report.at("files_set_aside") == 1);

  // The worker of the old incarnation serves the new one.
  for (const LocalCoordinator& each : cluster.coordinators()) each.program->restart();
  cluster.wait_until_joined(cluster.workers()[0]);
  check_index(cli);
  cli.ok({"build", "orders", "by_amount=>cf:[amount]"});
  CHECK(files_under(cluster.store() + "/set-aside") == std::vector{unknown});
}

TEST_CASE("coordinators that outlive a recovery stop, and its running job is finished") {
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  load_orders(cluster.cli());
  Words crawling = crawling_build();
  crawling.emplace_back("--detach");
  const std::vector<std::string> after_load = files_under(cluster.store() + "/snapshots");
  cluster.cli().ok(crawling);
  wait_for("a snapshot with the build", [&] {
    const std::vector<std::string> snapshots = files_under(cluster.store() + "/snapshots");
    return snapshots.size() == 1 && snapshots != after_load;
  });

  const LocalEtcd new_etcd(find_etcd());
  const Outcome recovered = recover(cluster.store(), new_etcd);
  REQUIRE(recovered.status == 0);
  CHECK(recovered.rows().at(0).at("running_jobs") == 1);
  Sidekey server(serve_on(cluster.store(), new_etcd));
  const Cli cli({"--connect", listening_address(server)});
  cli.ok(full_speed_build());

  for (const LocalCoordinator& each : cluster.coordinators()) {
    CHECK(wait_for_exit(*each.program) == 1);
    CHECK(each.program->last_messages().contains("recovered into another log"));
  }
  check_index(cli);
}

TEST_CASE("coordinators whose etcd never returns stop after a recovery") {
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  load_orders(cluster.cli());
  cluster.etcd().destroy();

  const LocalEtcd new_etcd(find_etcd());
  REQUIRE(recover(cluster.store(), new_etcd).status == 0);
  for (const LocalCoordinator& each : cluster.coordinators()) {
    CHECK(wait_for_exit(*each.program) == 1);
    CHECK(each.program->last_messages().contains("recovered into another log"));
  }
}

TEST_CASE("recover moves an embedded directory into a cluster") {
  const TemporaryDirectory directory;
  const Cli embedded({"--data", directory / "data"});
  build_orders(embedded);
  const LocalEtcd etcd(find_etcd());

  const Outcome moved = recover(directory / "data/store", etcd);
  REQUIRE(moved.status == 0);
  CHECK(moved.rows().at(0).at("files_set_aside") == 0);

  const Outcome left_behind = embedded.run({"drop", "orders", "by_customer"});
  CHECK(left_behind.status == 1);
  CHECK(left_behind.err.contains("recovered into another log"));
  Sidekey server(serve_on(directory / "data/store", etcd));
  check_index(Cli({"--connect", listening_address(server)}));
}

}  // namespace sidekey::test
