#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/cluster/orders.h"

namespace sidekey::test {

TEST_CASE("a detached job is listed, shown and waited for") {
  TestCluster cluster(Coordinators::one, /*workers=*/0);
  const Cli cli = cluster.cli();
  const Outcome detached = cli.run({"load", "orders", orders().file, "--key", "id", "--detach"});
  CHECK(detached.status == 0);
  CHECK(detached.out == "1\n");
  const auto listed = cli.rows({"job", "list"});
  REQUIRE(listed.size() == 1);
  CHECK(listed[0].at("kind") == "load");
  CHECK(listed[0].at("state") == "running");
  CHECK(cli.rows({"job", "show", "1"}).at(0).at("tasks").at(0).at("state") == "waiting");

  // The client that uploaded the file has gone by now.
  cluster.add_worker();
  const auto ended = cli.rows({"job", "wait", "1"}).at(0);
  CHECK(ended.at("state") == "done");
  CHECK(ended.at("tasks_done") == ended.at("tasks_total"));
  CHECK(cli.rows({"tables"}).at(0).at("rows") == orders().rows);

  CHECK(cli.run({"job", "cancel", "1"}).err.contains("had already ended as done"));
  CHECK(cli.run({"job", "show", "9"}).err.contains("there is no job 9"));
}

TEST_CASE("a cancel or a drop mid-build ends the waiting command and frees the files") {
  const bool drop = GENERATE(false, true);
  CAPTURE(drop);
  TestCluster cluster(Coordinators::one);
  const Cli cli = cluster.cli();
  load_orders(cli);
  const auto data_files = [&] { return files_under(cluster.store() + "/data"); };
  const std::vector<std::string> table_files = data_files();
  const auto build = cli.start(slow_build());
  wait_until_mid_map(cluster);
  REQUIRE(data_files().size() > table_files.size());

  cli.ok(drop ? Words{"drop", "orders", "by_customer"} : Words{"job", "cancel", "2"});

  const Outcome ended = wait_for_exit(*build);
  CHECK(ended.status == 1);
  CHECK(ended.err.contains("job 2 was cancelled"));
  const auto indexes = cli.rows({"show", "orders"});
  CHECK((drop ? indexes.empty() : indexes.at(0).at("state") == "INACTIVE"));
  wait_for("only the table's files to be left", [&] { return data_files() == table_files; });

  cli.ok(full_speed_build());
  check_index(cli);
}

TEST_CASE("the rate of --max-rows-per-second holds for the whole cluster, not for each worker") {
  TestCluster cluster(Coordinators::one);
  load_orders(cluster.cli());
  Words build = full_speed_build();
  build.push_back(fmt::format("--max-rows-per-second={}", orders().rows / 3));
  cluster.cli().ok(build);

  // A lower bound, which a slow machine can only help. A rate for each worker would take 1 s.
  const JobStatus job = cluster.job(build_job);
  CHECK(job.ended_ms - job.started_ms >= 2400);
  CHECK(job.rows == orders().rows);
}

}  // namespace sidekey::test
