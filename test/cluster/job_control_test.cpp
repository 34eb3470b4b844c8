#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/cluster/orders.h"
#include "test/support/sandbox.h"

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

TEST_CASE("a paused build outlasts a restart, and its command waits for a resume") {
  TestCluster cluster(Coordinators::one);
  const Cli cli = cluster.cli();
  load_orders(cli);
  const auto build = cli.start(crawling_build());
  cluster.wait_for_job(
      build_job, [](const JobStatus& job) { return !tasks_in(job, "map", "running").empty(); });

  CHECK(cli.rows({"job", "pause", "2"}).at(0).at("state") == "paused");
  wait_for("the command to notice",
           [&] { return build->err_so_far().contains("Job 2 is paused"); });
  CHECK(cli.rows({"job", "throttle", "2", "7"}).at(0).at("max_rows_per_second") == 7);
  cluster.kill_master().program->restart();
  const auto shown = cli.rows({"job", "show", "2"}).at(0);
  CHECK(shown.at("state") == "paused");
  CHECK(shown.at("max_rows_per_second") == 7);
  CHECK(shown.at("attempts").as_array().back().at("outcome") == "stopped");

  CHECK(cli.rows({"job", "resume", "2"}).at(0).at("state") == "running");
  cli.ok({"job", "throttle", "2", "--max-rows-per-second", "0"});
  CHECK(wait_for_exit(*build).status == 0);
  check_index(cli);
  CHECK(cli.run({"job", "pause", "2"}).err.contains("has already ended as done"));
  CHECK(cli.run({"job", "throttle", "2"}).status == 2);
}

TEST_CASE("with no server, a paused job rests until it is resumed or its command is repeated") {
  const bool repeats = GENERATE(false, true);
  const Sandbox box;
  load_orders(box);
  {
    const auto killed = box.start(crawling_build());
    wait_for("the build to report", [&] { return killed->err_so_far().contains("job 2"); });
  }
  box.ok({"job", "pause", "2"});
  box.ok({"job", "throttle", "2", "0"});
  box.load_csv("other", "a\n1\n");
  check_failure(box.run({"job", "wait", "2"}), 1, {"job 2 is paused", "job resume 2"});

  box.ok(repeats ? full_speed_build() : Words{"job", "resume", "2"});
  CHECK(box.rows({"job", "show", "2"}).at(0).at("state") == "done");
  check_index(box);
}

TEST_CASE("a worker hands its tasks back on SIGTERM, and stops at once on a second") {
  TestCluster cluster(Coordinators::one);
  const Cli cli = cluster.cli();
  load_orders(cli);
  const auto build = cli.start(crawling_build());
  cluster.wait_for_job(
      build_job, [](const JobStatus& job) { return tasks_in(job, "map", "running").size() == 3; });

  cluster.workers()[0].ask_to_stop();
  CHECK(wait_for_exit(cluster.workers()[0]) == 0);
  CHECK(tasks_in(cluster.job(build_job), "map", "running").size() == 2);
  CHECK(cluster.job(build_job).attempts_lost == 0);

  Program& hasty = cluster.workers()[1];
  hasty.ask_to_stop();
  wait_for("the first signal to be taken", [&] { return hasty.messages().contains("stopping"); });
  hasty.ask_to_stop();
  CHECK(wait_for_exit(hasty) == 1);

  cli.ok({"job", "throttle", "2", "0"});
  CHECK(wait_for_exit(*build).status == 0);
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
