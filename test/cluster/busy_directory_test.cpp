#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>

#include "test/cluster/orders.h"
#include "test/support/piped.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;

void end(OpenShell& holder, bool killed) {
  if (killed) holder.process().signal(SIGKILL);
  CHECK(holder.leave().status == (killed ? 128 + SIGKILL : 0));
}

void wait_until_scanning(const Cli& cli, const std::string& kind) {
  wait_for("the job to scan", [&] {
    return std::ranges::any_of(cli.rows({"job", "list"}), [&](const auto& job) {
      return job.at("kind") == kind.c_str() && job.at("state") == "running" && job.at("rows") != 0;
    });
  });
}

}  // namespace

TEST_CASE("busy directory: a job outlives the holder, and its work counts once") {
  const bool killed = GENERATE(false, true);
  const Sandbox sandbox;
  const bool loading = killed;
  if (!loading) load_orders(sandbox);
  OpenShell holder(sandbox);
  const auto second = sandbox.start(
      (loading ? Words{"load", "orders", orders().file, "--append"} : full_speed_build()) +
      Words{fmt::format("--max-rows-per-second={}", orders().rows / 3)});
  wait_until_scanning(sandbox, loading ? "load" : "build");
  end(holder, killed);

  const Outcome outcome = wait_for_exit(*second);
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  CHECK(sandbox.rows({"tables"}).at(0).at("rows") == orders().rows);
  if (!loading) check_index(sandbox);
}

TEST_CASE("busy directory: a reader holds it, and others still load and build") {
  const Sandbox sandbox;
  const std::string csv = long_csv();
  sandbox.load_csv("notes", csv, {"--key", "id"});
  BlockedCommand reader({"query", "notes", "--format=csv", "--data", sandbox / "data"});

  // From another working directory, by relative paths.
  fs::create_directory(sandbox / "elsewhere");
  fs::copy_file(orders().file, sandbox / "elsewhere/rows.csv");
  CHECK(run_program({"-C", sandbox / "elsewhere", binary_path(), "load", "orders", "rows.csv",
                     "--key=id", "--data=../data"})
            .status == 0);
  sandbox.ok(full_speed_build());
  sandbox.ok({"shell", "-e", "deleteall 'notes', '49999'"});
  check_index(sandbox);
  CHECK((reader.read_to_end().out == csv));
}

TEST_CASE("busy directory: a query that loses its holder is whole, or says that it is not") {
  const bool changed = GENERATE(false, true);
  const Sandbox sandbox;
  const std::string csv = long_csv();
  sandbox.load_csv("notes", csv, {"--key", "id"});
  OpenShell holder(sandbox);
  BlockedCommand query({"query", "notes", "--format=csv", "--data", sandbox / "data"});
  if (changed) holder.run("deleteall 'notes', '49999'");
  end(holder, /*killed=*/!changed);

  const Outcome outcome = query.read_to_end();
  if (changed)
    check_failure(outcome, 1, {"run the command again"});
  else
    CHECK((outcome.status == 0 && outcome.out == csv));
}

TEST_CASE("busy directory: many commands at once, on a long path, each land once") {
  const TemporaryDirectory directory;
  const Cli cli({"--data", directory / std::string(200, 'd') + "/" + std::string(200, 'e')});
  cli.ok({"shell", "-e", "create 'puts','cf'"});
  const std::string file = write_file(directory / "row.csv", "a\n1\n");

  constexpr int each = 6;
  std::vector<std::unique_ptr<Sidekey>> commands;
  for (int number = 0; number < each; ++number) {
    commands.push_back(
        cli.start({"shell", "-e", fmt::format("put 'puts','{}','cf:a','1'", number)}));
    commands.push_back(cli.start({"load", fmt::format("t{}", number), file, "--append"}));
    commands.push_back(cli.start({"query", "puts"}));
  }
  for (const auto& command : commands) {
    const Outcome outcome = wait_for_exit(*command);
    INFO(outcome.err);
    CHECK(outcome.status == 0);
  }
  const auto tables = cli.rows({"tables"});
  CHECK(tables.size() == each + 1);
  for (const auto& table : tables)
    CHECK(table.at("rows") == (table.at("name") == "puts" ? each : 1));
}

TEST_CASE("busy directory: where no socket can be made, a command waits its turn") {
  const Sandbox sandbox;
  fs::create_directories(sandbox / "data/log/socket");
  OpenShell holder(sandbox);
  const auto second = sandbox.start({"shell", "-e", "create 't','cf'; put 't','r','cf:a','1'"});
  wait_for("it to wait", [&] { return second->err_so_far().contains("Waiting for the sidekey"); });
  end(holder, /*killed=*/false);
  CHECK(wait_for_exit(*second).status == 0);
  CHECK(sandbox.rows({"query", "t"}).size() == 1);
}

TEST_CASE("busy directory: a server is reached with no token, by those who may write there") {
  const Sandbox sandbox;
  fs::create_directories(sandbox / "data/log");
  fs::permissions(sandbox / "data/log", fs::perms::owner_all);
  const auto server = sandbox.start({"serve", "--listen", "127.0.0.1:0"});
  listening_address(*server);
  CHECK(fs::status(sandbox / "data/log/socket").permissions() == fs::perms::owner_all);

  CHECK(run_program({"SIDEKEY_TOKEN=none", binary_path(), "load", "orders", orders().file,
                     "--key=id", "--data", sandbox / "data"})
            .status == 0);
  OpenShell shell(sandbox);
  server->process().signal(SIGTERM);
  CHECK(wait_for_exit(*server).status == 0);
  shell.run("deleteall 'orders', '1'");
  CHECK(sandbox.rows({"query", "orders", "--where", "id < 3"}).size() == 2);
  check_failure(sandbox.run({"serve", "--listen", "127.0.0.1:0"}), 1, {"is in use"});
  CHECK(shell.leave().status == 0);
  CHECK(!fs::exists(sandbox / "data/log/socket"));
}

}  // namespace sidekey::test
