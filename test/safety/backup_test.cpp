#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <thread>

#include "client/table_files.h"
#include "tables/table_snapshot.h"
#include "test/cluster/orders.h"
#include "test/support/s3_server.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;

std::string many_rows(size_t count) {
  std::string csv = "id,n,text\n";
  for (size_t id = 0; id < count; ++id)
    csv += fmt::format("{},{},{:x}\n", id, id % 97, id * 0x9E3779B97F4A7C15);
  return csv;
}

int64_t number_of(const Cli& cli, const Words& command, const std::string& field) {
  return cli.rows(command).at(0).at(field).as_int64();
}

int64_t rows_in(const Cli& cli, const std::string& table) {
  return number_of(cli, {"query", table, "--count"}, "count");
}

// All that a user can see of the tables' rows and indexes.
std::string contents(const Cli& cli) {
  std::string all;
  for (const auto& row : cli.rows({"tables"})) {
    const std::string table(row.at("name").as_string());
    all += cli.run({"query", table, "--format=csv"}).out;
    for (const auto& index : cli.rows({"show", table}))
      all += fmt::format("{} {}\n", index.at("name").as_string().c_str(),
                         index.at("state").as_string().c_str());
  }
  return all;
}

// Adds row 1 to `first` and then to `second`, then row 2, and so on, while it lives.
class Writer {
 public:
  explicit Writer(const Cli& cli)
      : thread_([this, cli](const std::stop_token& stop) {
          for (int64_t n = 1; !stop.stop_requested(); ++n) {
            // The values are long enough for each to be a file, which soon calls for a compaction.
            const std::string row =
                fmt::format("'{}', 'f:v', '{}'", n, many_rows(400).substr(n % 99));
            std::string script = fmt::format("put 'first', {0}; put 'second', {0}", row);
            std::ranges::replace(script, '\n', ' ');
            if (cli.run({"shell", "-e", script}).status != 0) return;
            acknowledged_ = n;
          }
        }) {}

  [[nodiscard]] int64_t acknowledged() const { return acknowledged_; }

 private:
  std::atomic<int64_t> acknowledged_ = 0;
  std::jthread thread_;
};

}  // namespace

TEST_CASE("a backup restores every kind of table and index, and the next one copies little") {
  const Sandbox box;
  box.load_csv("t", many_rows(50'000), {"--key=id"});
  box.load_csv("numbered", "a\nx\ny\n");
  box.ok({"build", "t", "by_n=>[n]"});
  box.ok({"build", "t", "sorted", "--table-index=id,n", "--sort-by=n"});
  box.ok({"export", "t", "sorted", box / "lake"});
  box.ok({"attach", "lake", box / "lake"});
  box.ok({"shell", "-e",
          "CREATE INDEX z USING btree ON lake (n); CREATE INDEX b USING bloom ON t (text)"});
  const int64_t bytes = number_of(box, {"backup", box / "backup"}, "bytes_copied");
  box.ok({"shell", "-e", "put 't', '7', 'cf:n', '1000'; deleteall 't', '8'"});
  CHECK(number_of(box, {"backup", box / "backup"}, "bytes_copied") < bytes / 100);

  const Cli restored({"--data", box / "restored"});
  restored.ok({"restore", box / "backup"});
  CHECK((contents(restored) == contents(box)));
  CHECK(number_of(restored, {"query", "lake", "--count", "--where=n = 3", "--use-index=z"},
                  "count") == 516);
  check_failure(restored.run({"restore", box / "backup"}), 1, {"tables here already"});

  // New writes must outrank the restored ones, though this log is much shorter.
  for (const Cli* cli : {&restored, static_cast<const Cli*>(&box)})
    cli->ok({"shell", "-e", "put 't', '7', 'cf:n', '2000'; INSERT INTO numbered (a) VALUES ('z')"});
  CHECK((contents(restored) == contents(box)));
  CHECK(number_of(restored, {"query", "t", "--where=n = 2000", "--use-index=by_n"}, "id") == 7);
  for (const char* table : {"t", "numbered", "lake"}) restored.ok({"verify", table});

  check_failure(restored.run({"backup", box / "backup"}), 1, {"another cluster", "--replace"});
  for (const char* other : {"lake", "restored"})
    check_failure(restored.run({"backup", box / other}), 1, {"holds other files"});
  restored.ok({"backup", box / "own"});
  fs::copy(box / "restored", box / "copy", fs::copy_options::recursive);
  for (const bool has_manifest : {true, false}) {
    if (!has_manifest) fs::remove(box / "own/manifest");
    check_failure(Cli({"--data", box / "copy"}).run({"backup", box / "own"}), 1, {"--replace"});
  }
  restored.ok({"shell", "-e", "DROP TABLE t; DROP TABLE lake"});
  restored.ok({"backup", box / "backup", "--replace"});
  CHECK(files_under(box / "backup/sidekey-files").size() <= 2);
}

TEST_CASE(
    "a backup with a missing or damaged file is refused by that name, and the next mends it") {
  const Sandbox box;
  box.load_csv("t", many_rows(5000), {"--key=id"});
  box.ok({"build", "t", "i=>[n]"});
  box.ok({"backup", box / "backup"});
  Sidekey server({"serve", "--data", box / "served", "--listen=127.0.0.1:0"});
  const Cli remote({"--connect", listening_address(server)});
  const Cli embedded({"--data", box / "embedded"});
  for (const std::string& name : files_under(box / "backup")) {
    if (name == "sidekey-backup") continue;
    for (const bool is_missing : {false, true}) {
      CAPTURE(name, is_missing);
      if (is_missing)
        fs::remove(box / ("backup/" + name));
      else
        flip_middle_byte(box / ("backup/" + name));
      for (const Cli& cli : {remote, embedded})
        check_failure(cli.run({"restore", box / "backup"}), 1, {name});
      box.ok({"backup", box / "backup"});
    }
  }
  for (const Cli& cli : {remote, embedded}) {
    cli.ok({"restore", box / "backup"});
    CHECK((contents(cli) == contents(box)));
  }
}

TEST_CASE("a backup that breaks off leaves the last whole one") {
  const Sandbox box;
  box.load_csv("t", many_rows(100), {"--key=id"});
  box.ok({"backup", box / "backup"});
  const std::string before = contents(box);
  box.load_csv("t", many_rows(3000), {"--replace"});
  flip_middle_byte(box.store_path(box.build_files({"t", "i=>[n]"}).at(0)));
  check_failure(box.run({"backup", box / "backup"}), 1, {"damaged"});

  const Cli restored({"--data", box / "restored"});
  restored.ok({"restore", box / "backup"});
  CHECK(contents(restored) == before);
}

TEST_CASE("backups during writes, a build and compactions each restore to one moment") {
  const bool to_s3 = GENERATE(false, true);
  CAPTURE(to_s3);
  const TemporaryDirectory directory;
  std::optional<S3Server> s3;
  const std::string config =
      write_file(directory / "config", to_s3 ? s3.emplace().section("backups", "s3://test/b") : "");
  Sidekey server({"serve", "--data", directory / "served", "--listen=127.0.0.1:0", "--config",
                  config, "--threads=2"});
  const Cli cli({"--connect", listening_address(server)});
  load_orders(cli);
  cli.ok(crawling_build() + Words{"--detach"});
  cli.ok({"shell", "-e", "create 'first', 'f'; create 'second', 'f'"});
  const Writer writer(cli);
  const std::string folder = to_s3 ? "s3://test/b/nightly" : directory / "backup";
  const auto compactions = [&] {
    return std::ranges::count_if(cli.rows({"job", "list"}),
                                 [](const auto& job) { return job.at("kind") == "compact"; });
  };
  wait_for("a compaction", [&] { return compactions() > 0; });

  for (const std::string round : {"one", "two", "three"}) {
    const int64_t acknowledged = writer.acknowledged();
    cli.ok({"backup", folder});
    const Cli restored({"--data", directory / round, "--config", config});
    restored.ok({"restore", folder});
    const int64_t second = rows_in(restored, "second");
    CHECK(second >= acknowledged);
    const int64_t ahead = rows_in(restored, "first") - second;
    CHECK((ahead == 0 || ahead == 1));
    const std::string orders_table = crawling_build().at(1);
    CHECK(restored.rows({"show", orders_table}).at(0).at("state") == "INACTIVE");
    for (const std::string& table : Lines{"first", "second", orders_table})
      restored.ok({"verify", table});
  }
}

TEST_CASE("a backup goes from a data directory into a cluster, and back") {
  const Sandbox box;
  box.load_csv("t", many_rows(5000), {"--key=id"});
  box.ok({"build", "t", "i=>[n]"});
  box.ok({"backup", box / "there"});
  TestCluster cluster(Coordinators::pair, /*workers=*/2);
  cluster.cli().ok({"restore", box / "there"});
  cluster.kill_master();
  cluster.cli().ok({"backup", box / "back"});
  const Cli restored({"--data", box / "restored"});
  restored.ok({"restore", box / "back"});
  CHECK((contents(restored) == contents(box)));
  restored.ok({"verify", "t"});
}

TEST_CASE("the tables that a backup holds can be read after they are dropped") {
  TestCluster cluster(Coordinators::one, /*workers=*/1);
  load_orders(cluster.cli());
  const Table held = cluster.client().call<TableList>(GetTables{.hold = true}).tables.at(0);
  cluster.cli().ok({"shell", "-e", "DROP TABLE " + held.name});
  uint64_t bytes = 0;
  for_each_file(held, [&](const DataFile& file) {
    fetch_file(cluster.client(), held, file,
               [&](std::string_view piece) { bytes += piece.size(); });
  });
  CHECK(bytes == snapshot_of(held)->recorded_bytes());
}

}  // namespace sidekey::test
