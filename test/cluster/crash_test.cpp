#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <fstream>
#include <set>

#include "test/cluster/orders.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

// Makes other processes wait in open(), which holds a reduce task: no throttle applies to those.
class OpenBarrier {
 public:
  explicit OpenBarrier(const std::string& path)
      : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    REQUIRE(descriptor_ >= 0);
    // The holder of a lease is told of each opener by a signal; this one is ignored by default.
    REQUIRE(::fcntl(descriptor_, F_SETSIG, SIGURG) == 0);
    if (::fcntl(descriptor_, F_SETLEASE, F_WRLCK) != 0) SKIP("the file system has no leases");
  }
  OpenBarrier(const OpenBarrier&) = delete;
  OpenBarrier& operator=(const OpenBarrier&) = delete;
  ~OpenBarrier() { ::close(descriptor_); }

  [[nodiscard]] bool holds_someone() const { return ::fcntl(descriptor_, F_GETLEASE) != F_WRLCK; }

 private:
  int descriptor_;
};

std::string file_written_by(const TestCluster& cluster, const TaskStatus& task) {
  for (const std::string& name : files_under(cluster.store()))
    if (name.contains(fmt::format("-a{}-", task.attempt))) return cluster.store() + "/" + name;
  refuse("attempt {} wrote no file", task.attempt);
}

void check_commits_stood(const JobStatus& before, const JobStatus& after) {
  CHECK(after.state == JobState::done);
  CHECK(after.tasks_redone == 0);
  for (size_t i = 0; i < before.tasks.size(); ++i)
    if (before.tasks[i].state == "done")
      CHECK(after.tasks.at(i).attempt == before.tasks[i].attempt);
}

// The master's own record that the worker held this attempt when it died.
void check_lost(const JobStatus& job, const TaskStatus& attempt) {
  CHECK(job.attempts_lost == 1);
  CHECK(std::ranges::any_of(job.events, [&](const JobEvent& event) {
    return event.kind == JobEventKind::attempt_lost && event.process == attempt.worker &&
           event.detail.starts_with(fmt::format("{}/{}:", attempt.phase, attempt.task));
  }));
}

bool lost_an_attempt(const JobStatus& job) { return job.attempts_lost > 0; }

// Keeps the build mid-map, however long the test takes over its next steps.
JobStatus hold_mid_map(TestCluster& cluster) {
  wait_until_mid_map(cluster);
  Words hold = crawling_build();
  hold.emplace_back("--detach");
  cluster.cli().ok(hold);
  return wait_until_mid_map(cluster);
}

}  // namespace

TEST_CASE("three workers share a build, and give the embedded checksum") {
  TestCluster cluster(Coordinators::one);
  load_orders(cluster.cli());
  cluster.cli().ok(full_speed_build());

  check_index(cluster.cli());
  std::set<std::string> mappers;
  for (const TaskStatus& task : tasks_in(cluster.job(build_job), "map", "done"))
    mappers.insert(task.worker);
  CHECK(mappers.size() == 3);
}

TEST_CASE("a worker killed mid-map costs only its own attempt") {
  TestCluster cluster(Coordinators::one);
  load_orders(cluster.cli());
  const auto build = cluster.cli().start(slow_build());
  const JobStatus before = hold_mid_map(cluster);
  const TaskStatus doomed = tasks_in(before, "map", "running").back();

  cluster.worker_named(doomed.worker).kill();
  cluster.wait_for_job(build_job, lost_an_attempt);
  cluster.cli().ok(full_speed_build());

  CHECK(wait_for_exit(*build).status == 0);
  check_lost(cluster.job(build_job), doomed);
  check_commits_stood(before, cluster.job(build_job));
  check_index(cluster.cli());
}

TEST_CASE("a worker killed mid-reduce costs only its own attempt") {
  TestCluster cluster(Coordinators::one);
  load_orders(cluster.cli());
  const auto build = cluster.cli().start(slow_build());
  const TaskStatus mapped = tasks_in(hold_mid_map(cluster), "map", "done").at(0);
  auto barrier = std::make_unique<OpenBarrier>(file_written_by(cluster, mapped));
  const auto hurried = cluster.cli().start(full_speed_build());
  const JobStatus before = cluster.wait_for_job(build_job, [&](const JobStatus& job) {
    return barrier->holds_someone() && !tasks_in(job, "reduce", "running").empty();
  });
  const TaskStatus doomed = tasks_in(before, "reduce", "running").at(0);

  cluster.worker_named(doomed.worker).kill();
  cluster.wait_for_job(build_job, lost_an_attempt);
  barrier.reset();

  CHECK(wait_for_exit(*build).status == 0);
  check_lost(cluster.job(build_job), doomed);
  check_commits_stood(before, cluster.job(build_job));
  check_index(cluster.cli());
}

TEST_CASE("a master killed mid-merge costs nothing, and a run that was lost costs one task") {
  TestCluster cluster(Coordinators::pair, /*workers=*/0);
  const Cli cli = cluster.cli();
  // So many slots make more runs than one task may merge.
  const auto worker = cli.start({"worker", "--threads", "40", "--memory", "640MiB"});
  const TemporaryDirectory directory;
  constexpr int rows = 200'000;
  std::ofstream file(directory / "t.csv");
  file << "id,value\n";
  for (int row = 0; row < rows; ++row) file << row << ',' << (row * 7919LL % 1000) << '\n';
  file.close();
  const Words load{"load", "t", directory / "t.csv", "--key", "id"};
  const Words build{"build", "t", "i=>cf:[value]"};
  const Cli alone({"--data", directory / "data"});
  alone.ok(load);
  cli.ok(load);

  const auto slow = cli.start(build + Words{"--max-rows-per-second", std::to_string(rows / 8)});
  const auto mapped = tasks_in(wait_until_mid_map(cluster), "map", "done");
  auto barrier = std::make_unique<OpenBarrier>(file_written_by(cluster, mapped.at(0)));
  cli.ok({"job", "throttle", std::to_string(build_job), "0"});
  const JobStatus before = cluster.wait_for_job(build_job, [&](const JobStatus& job) {
    return barrier->holds_someone() && tasks_in(job, "merge", "running").size() == 1 &&
           tasks_in(job, "merge", "waiting").empty();
  });
  cluster.kill_master();
  std::filesystem::remove(file_written_by(cluster, tasks_in(before, "merge", "done").at(0)));
  barrier.reset();

  CHECK(wait_for_exit(*slow).status == 0);
  const JobStatus after = cluster.job(build_job);
  CHECK(after.tasks_redone == 1);
  CHECK(after.attempts_lost == 0);
  CHECK(cli.rows({"show", "t"}).at(0).at("checksum") == alone.rows(build).at(0).at("checksum"));
  cli.ok({"verify", "t"});
}

TEST_CASE("a lone coordinator that is killed and restarted keeps commits and running attempts") {
  TestCluster cluster(Coordinators::one);
  load_orders(cluster.cli());
  const auto build = cluster.cli().start(slow_build());
  const JobStatus before = hold_mid_map(cluster);

  cluster.kill_master().program->restart();
  cluster.wait_until_joined(cluster.workers()[0]);
  cluster.cli().ok(full_speed_build());

  CHECK(wait_for_exit(*build).status == 0);
  const JobStatus after = cluster.job(build_job);
  check_commits_stood(before, after);
  CHECK(after.attempts_lost == 0);
  CHECK(std::ranges::any_of(after.tasks, [](const TaskStatus& task) {
    return task.granted_term == 1 && task.term == 2;
  }));
  check_index(cluster.cli());
}

TEST_CASE("a killed embedded build resumes when the command is repeated") {
  const TemporaryDirectory directory;
  const Cli cli({"--data", directory / "data", "--threads", "1"});
  load_orders(cli);
  Words slow = full_speed_build();
  slow.push_back(fmt::format("--max-rows-per-second={}", orders().rows / 8));
  const auto killed = cli.start(slow);
  // With one slot, a second map task runs only after the first has committed.
  std::set<std::string> writers;
  const std::vector<std::string> loaded = files_under(directory / "data/store/data");
  wait_for("two map tasks to write", [&] {
    for (const std::string& name : files_under(directory / "data/store/data"))
      if (!std::ranges::contains(loaded, name)) writers.insert(name.substr(0, name.rfind('-')));
    return writers.size() >= 2;
  });
  killed->process().signal(SIGKILL);
  REQUIRE(killed->wait().status == 128 + SIGKILL);
  const auto before = cli.rows({"job", "show", "2"}).at(0);
  REQUIRE(before.at("state") == "running");

  cli.ok(full_speed_build());

  CHECK(cli.rows({"job", "list"}).size() == 2);
  const auto after = cli.rows({"job", "show", "2"}).at(0);
  CHECK(after.at("tasks_redone") == 0);
  size_t maps_kept = 0;
  for (size_t i = 0; i < before.at("tasks").as_array().size(); ++i) {
    const auto& task = before.at("tasks").at(i);
    if (task.at("state") != "done") continue;
    CHECK(after.at("tasks").at(i) == task);
    if (task.at("phase") == "map") ++maps_kept;
  }
  CHECK(maps_kept > 0);
  check_index(cli);
}

}  // namespace sidekey::test
