#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <csignal>

#include "test/cluster/orders.h"

namespace sidekey::test {

TEST_CASE("load, query and export over --connect give what they give embedded") {
  const TemporaryDirectory directory;
  Sidekey server({"serve", "--data", directory / "served", "--listen", "127.0.0.1:0"});
  const Cli remote({"--connect", listening_address(server)});
  const Cli embedded({"--data", directory / "embedded"});
  // Larger than one part of an upload, and than one page of a result.
  std::string csv = "id,tag,text\n";
  for (int id = 0; id < 30'000; ++id) csv += fmt::format("{},{},x{:0200}\n", id, id % 7, id);
  write_file(directory / "notes.csv", csv);
  for (const Cli* cli : {&remote, &embedded}) {
    cli->ok({"load", "notes", directory / "notes.csv", "--key", "id"});
    cli->ok({"build", "notes", "by_tag=>cf:[tag]"});
  }

  CHECK((remote.run({"query", "notes", "--format", "csv"}).out == csv));
  const Words query{"query",        "notes",  "--where", "tag = 3", "--use-index=by_tag",
                    "--format=csv", "--stats"};
  const Outcome found = remote.run(query);
  CHECK(std::ranges::count(found.out, '\n') == 1 + 4286);
  CHECK((found.out == embedded.run(query).out));
  CHECK(found.err.contains(R"("indexes":["by_tag"])"));

  remote.ok({"export", "notes", "by_tag", directory / "ssts"});
  const std::vector<std::string> exported = files_under(directory / "ssts");
  REQUIRE(exported.size() == 1);
  CHECK(std::ranges::any_of(files_under(directory / "served/store"), [&](const std::string& name) {
    return read_file(directory / ("served/store/" + name)) ==
           read_file(directory / ("ssts/" + exported[0]));
  }));
  remote.ok({"export", "notes", "by_tag", directory / "parquet", "--as", "parquet"});
  remote.ok({"load", "again", directory / "parquet/000001.parquet"});
  CHECK(remote.rows({"query", "again", "--where", "tag = 3"}).size() == 4286);
}

TEST_CASE("a busy data directory is refused to a second server, and is free after SIGTERM") {
  const TemporaryDirectory directory;
  const Words serve{"serve", "--data", directory / "data", "--listen", "127.0.0.1:0"};
  Sidekey first(serve);
  const Cli cli({"--connect", listening_address(first)});
  load_orders(cli);

  Sidekey second(serve);
  const Outcome refused = wait_for_exit(second);
  CHECK(refused.status == 1);
  CHECK(refused.err.contains("is in use by another sidekey"));
  cli.ok(full_speed_build());

  first.process().signal(SIGTERM);
  CHECK(wait_for_exit(first).status == 0);
  check_index(Cli({"--data", directory / "data"}));
}

TEST_CASE("a taken port and an address where nobody listens are named") {
  const TemporaryDirectory directory;
  ReservedPort port;
  const Outcome unanswered = Cli({"--connect", port.address()}).run({"tables"});
  CHECK(unanswered.status == 1);
  CHECK(unanswered.err.contains("no sidekey coordinator answers at " + port.address()));

  port.listen();
  Sidekey server({"serve", "--data", directory / "data", "--listen", port.address()});
  const Outcome refused = wait_for_exit(server);
  CHECK(refused.status == 1);
  CHECK(refused.err.contains("cannot listen on " + port.address()));
}

TEST_CASE("a worker takes the store at another path, but not another directory") {
  TestCluster cluster(Coordinators::one, /*workers=*/0);
  const TemporaryDirectory elsewhere;
  const Outcome refused =
      wait_for_exit(*cluster.cli().start({"worker", "--store", elsewhere.path()}));
  CHECK(refused.status == 1);
  CHECK(refused.err.contains("is not the store of cluster"));

  std::filesystem::create_directory_symlink(cluster.store(), elsewhere / "mount");
  const auto worker = cluster.cli().start({"worker", "--store", elsewhere / "mount"});
  load_orders(cluster.cli());
}

}  // namespace sidekey::test
