#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "client/client.h"
#include "coordinator/log/etcd_log.h"
#include "jobs/build/zone_index.h"
#include "shared/codec/wire.h"
#include "test/cluster/orders.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

LocalCoordinator& standby_of(TestCluster& cluster) {
  return cluster.coordinators()[&cluster.master() == &cluster.coordinators().front() ? 1 : 0];
}

}  // namespace

TEST_CASE("a client given only the standby's address finds the master, and lists the cluster") {
  TestCluster cluster(Coordinators::pair, /*workers=*/2);
  const std::string standby = standby_of(cluster).port.address();
  const Cli cli({"--connect", standby});
  load_orders(cli);

  const auto processes = cli.rows({"cluster"});
  REQUIRE(processes.size() == 4);
  CHECK(processes[0].at("role") == "master");
  CHECK(processes[0].at("address") == cluster.master().port.address().c_str());
  CHECK(processes[1].at("role") == "standby");
  CHECK(processes[1].at("address") == standby.c_str());
  CHECK(processes[2].at("role") == "worker");
  CHECK(processes[3].at("role") == "worker");
  for (const auto& process : processes) CHECK(process.at("term") == cluster.term());
}

TEST_CASE("a command given only the master's address rides a failover, which job show lists") {
  TestCluster cluster(Coordinators::pair);
  load_orders(cluster.cli());
  const auto build = Cli({"--connect", cluster.master().port.address()}).start(slow_build());
  const JobStatus before = wait_until_mid_map(cluster);
  const uint64_t old_term = cluster.term();
  const std::string successor = standby_of(cluster).port.address();

  cluster.kill_master();
  cluster.cli().ok(full_speed_build());

  CHECK(wait_for_exit(*build).status == 0);
  const auto job = cluster.cli().rows({"job", "show", "2"}).at(0);
  CHECK(job.at("tasks_redone") == 0);
  CHECK(job.at("attempts_lost") == 0);
  const auto& failover = job.at("events").as_array().back();
  CHECK(failover.at("event") == "failover");
  CHECK(failover.at("process") == successor.c_str());
  CHECK(failover.at("term") == cluster.term());
  for (size_t i = 0; i < before.tasks.size(); ++i) {
    const TaskStatus& then = before.tasks[i];
    const auto& now = job.at("tasks").at(i);
    if (then.state == "waiting") continue;
    CHECK(now.at("attempt") == then.attempt);
    CHECK(now.at("worker") == then.worker.c_str());
    if (then.state == "done") CHECK(now.at("term") == then.term);
  }
  CHECK(job.at("tasks").as_array().back().at("term").to_number<uint64_t>() > old_term);
  check_index(cluster.cli());
}

TEST_CASE("a zone index and a table index are built through a master kill as if undisturbed") {
  const Words table_index{"build", "orders", "sorted", "--base", "--sort-by=amount", "--shards=3"};
  const Sandbox undisturbed;
  load_orders(undisturbed);
  undisturbed.ok(table_index);
  undisturbed.ok({"shell", "-e", "CREATE INDEX zoned USING bloom ON orders (customer)"});

  TestCluster cluster(Coordinators::pair);
  const Cli cli = cluster.cli();
  load_orders(cli);
  const uint64_t rate = orders().rows / 6;
  const auto throttle = [&](JobId job, uint64_t rows_per_second) {
    cluster.client().call<JobStatus>(ControlJob{
        .job = job, .action = JobAction::throttle, .rows_per_second_max = rows_per_second});
  };
  cli.ok(table_index + Words{"--detach", fmt::format("--max-rows-per-second={}", rate)});
  const ZoneRequest zoned = CreateZoneIndex{.name = "zoned", .kind = "bloom", .column = "customer"};
  cluster.client().submit({.kind = "zone-index",
                           .table = "orders",
                           .request = encode(zoned),
                           .rows_per_second_max = rate});
  // Each is slowed to a halt once a task of its scan has committed.
  std::map<JobId, std::string> scans{{build_job, "map"}, {build_job + 1, "zones"}};
  wait_for("both jobs to commit a task", [&] {
    std::erase_if(scans, [&](const auto& scan) {
      if (tasks_in(cluster.job(scan.first), scan.second, "done").empty()) return false;
      throttle(scan.first, 1);
      return true;
    });
    return scans.empty();
  });

  cluster.kill_master();
  cluster.master();
  for (const JobId job : {build_job, build_job + 1}) throttle(job, 0);
  for (const std::string job : {"2", "3"}) {
    cli.ok({"job", "wait", job});
    const auto shown = cli.rows({"job", "show", job}).at(0);
    CHECK(shown.at("tasks_redone") == 0);
    CHECK(std::ranges::any_of(shown.at("events").as_array(),
                              [](const auto& event) { return event.at("event") == "failover"; }));
  }
  Lines checksums;
  for (const auto& index : cli.rows({"show", "orders"}))
    checksums.emplace_back(index.at("checksum").as_string());
  CHECK(checksums == undisturbed.shown("orders", "checksum"));
  cli.ok({"verify", "orders"});
}

TEST_CASE("a master that is stopped leaves a trimmed log, and no lease to wait for") {
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  load_orders(cluster.cli());
  cluster.cli().ok(full_speed_build());
  standby_of(cluster).program->kill();
  Program& master = *cluster.master().program;

  master.ask_to_stop();

  CHECK(wait_for_exit(master) == 0);
  const auto log = open_etcd_log({.urls = {cluster.etcd().url()}}, "/sidekey");
  CHECK(log->campaign("successor").won);
  const std::vector<LogSlot> slots = log->read(0);
  REQUIRE(slots.size() == 1);
  CHECK(slots[0].number > 1);
}

TEST_CASE("a plan too large for an etcd entry takes several, and reaches the standby") {
  TestCluster cluster(Coordinators::pair, /*workers=*/1);
  const Cli cli = cluster.cli();
  load_orders(cli);
  std::string split_keys;
  for (int key = 100; key < 300; ++key)
    split_keys += fmt::format("{}\\x01c{}{}", key == 100 ? "" : ",", key, std::string(400, 'z'));
  const Words given{"--split-keys", "by_customer=>[" + split_keys + "]"};
  Words crawling = crawling_build();
  crawling.append_range(given);
  const auto build = cli.start(crawling);
  cluster.wait_for_job(build_job, [](const JobStatus& job) { return job.phase == "map"; });

  cluster.kill_master();
  Words hurried = full_speed_build();
  hurried.append_range(given);
  CHECK(cli.rows(hurried).at(0).at("partitions") == 201);

  CHECK(wait_for_exit(*build).status == 0);
  check_index(cli);
}

}  // namespace sidekey::test
