// Copies of a data directory, damage in it, and who may read it.
#include <fmt/format.h>
#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>

#include "test/cluster/test_cluster.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;

const Words count_rows{"query", "t", "--count", "--format=csv"};

Words put_row(const std::string& row) {
  return {"shell", "-e", "put 't', '" + row + "', 'f:a', 'x'"};
}

unsigned mode_of(const fs::path& path) {
  return static_cast<unsigned>(fs::status(path).permissions());
}

std::string newest_wal(const std::string& log) {
  std::string newest;
  for (const std::string& name : files_under(log))
    if (name.ends_with(".log")) newest = std::max(newest, name);
  return log + "/" + newest;
}

}  // namespace

TEST_CASE("a copy of a data directory is refused the original's store, until it is recovered") {
  const TemporaryDirectory directory;
  const auto on = [&](const std::string& name) {
    return Words{"--data", directory / name, "--store", directory / "store"};
  };
  Cli(on("first")).ok({"shell", "-e", "create 't', 'f'; put 't', 'a', 'f:a', 'x'"});
  fs::rename(directory / "first", directory / "original");
  const Cli original(on("original"));
  original.ok(put_row("b"));
  fs::copy(directory / "original", directory / "copy", fs::copy_options::recursive);
  const Lines files = files_under(directory / "store");

  const Cli copy(on("copy"));
  check_failure(copy.run(put_row("c")), 1, {"another owner", "sidekey recover"});
  CHECK(files_under(directory / "store") == files);
  original.ok(put_row("d"));

  copy.ok({"recover"});
  CHECK(copy.run(count_rows).out == "count\n3\n");
  check_failure(original.run(put_row("e")), 1, {"out of date"});
}

TEST_CASE("a copy of a data directory that holds its store is a database of its own") {
  const TemporaryDirectory directory;
  const Cli original({"--data", directory / "original"});
  original.ok({"shell", "-e", "create 't', 'f'; put 't', 'a', 'f:a', 'x'"});
  fs::copy(directory / "original", directory / "copy", fs::copy_options::recursive);
  const Cli copy({"--data", directory / "copy"});
  copy.ok(put_row("b"));
  CHECK(copy.run(count_rows).out == "count\n2\n");
  CHECK(original.run(count_rows).out == "count\n1\n");
}

TEST_CASE("a log that lost acknowledged puts says so, and is not taken for a shorter one") {
  const std::string damage = GENERATE("a length", "a file");
  CAPTURE(damage);
  const TemporaryDirectory directory;
  const Cli embedded({"--data", directory / "data"});
  embedded.ok({"shell", "-e", "create 't', 'f'"});
  Sidekey server({"serve", "--data", directory / "data", "--listen=127.0.0.1:0"});
  const Cli cli({"--connect", listening_address(server)});
  cli.ok(put_row("a"));
  const std::string wal = newest_wal(directory / "data/log");
  const size_t record = fs::file_size(wal);
  cli.ok({"shell", "-e", "put 't', 'b', 'f:a', 'x'; put 't', 'c', 'f:a', 'x'"});
  server.process().signal(SIGKILL);
  server.process().wait();

  // A record starts with four bytes of checksum and two of length. This one then ends past the
  // file.
  std::string bytes = read_file(wal);
  bytes.at(record + 5) ^= 0x40;
  write_file(wal, bytes);
  if (damage == "a file") fs::remove(wal);
  for (int tries = 0; tries < 2; ++tries)
    check_failure(embedded.run(count_rows), 1, {"has lost slots", "sidekey recover"});

  fs::rename(directory / "data/log", directory / "old-log");
  embedded.ok({"recover"});
  embedded.ok(put_row("d"));
}

TEST_CASE("verify and recover name a table's file that is missing or damaged") {
  const bool is_missing = GENERATE(false, true);
  const bool has_index = GENERATE(false, true);
  CAPTURE(is_missing, has_index);
  const TemporaryDirectory directory;
  const Cli cli({"--data", directory / "data"});
  std::string csv = "id,n,other\n";
  for (int id = 0; id < 3000; ++id) csv += fmt::format("{0},{0},text {0}\n", id);
  cli.ok({"load", "t", write_file(directory / "a.csv", csv), "--key=id"});
  if (has_index) cli.ok({"build", "t", "i=>[n]"});
  const Lines older = files_under(directory / "data/store");
  cli.ok({"load", "t", write_file(directory / "b.csv", "id,other\n5,new\n")});
  cli.ok({"verify", "t"});
  Lines newer = files_under(directory / "data/store");
  std::erase_if(newer, [&](const std::string& name) {
    return !name.starts_with("data/") || std::ranges::contains(older, name);
  });
  const std::string path = directory / ("data/store/" + newer.at(0));
  if (is_missing)
    fs::remove(path);
  else
    flip_middle_byte(path);

  check_failure(cli.run({"verify", "t"}), 1, {newer[0]});
  check_failure(cli.run({"verify", "t", "--repair"}), 1, {newer[0]});
  fs::remove_all(directory / "data/log");
  check_failure(cli.run({"recover"}), 1, {newer[0], "'t'", "nothing was recovered"});
  CHECK(cli.run({"recover", "--accept-damage"}).err.contains("less the files named"));
  cli.ok({"shell", "-e", "DROP TABLE t"});
}

TEST_CASE("a snapshot that a killed process left half written is swept") {
  const TemporaryDirectory directory;
  const Cli cli({"--data", directory / "data"});
  cli.ok({"shell", "-e", "create 't', 'f'"});
  const std::string half = write_file(directory / "data/store/staging/0123abcd", "half");
  cli.ok(put_row("a"));
  CHECK(!fs::exists(half));
}

TEST_CASE("new data is its owner's alone, unless its folder is set up for a group") {
  const bool is_shared = GENERATE(false, true);
  const mode_t mask = ::umask(0);
  const TemporaryDirectory directory;
  fs::create_directory(directory / "top");
  ::chmod((directory / "top").c_str(), is_shared ? 02770 : 02777);
  const Cli cli({"--data", directory / "top/data"});
  cli.ok({"load", "t", write_file(directory / "t.csv", "a\n1\n")});
  cli.ok({"build", "t", "i=>[a]"});
  cli.ok({"backup", directory / "top/backup"});
  cli.ok({"export", "t", "i", directory / "out"});
  ::umask(mask);

  for (const auto& entry : fs::recursive_directory_iterator(directory / "top")) {
    CAPTURE(entry.path());
    const unsigned mode = mode_of(entry.path());
    // RocksDB chooses its files' modes, and their folder guards them.
    if (entry.path().parent_path().filename() == "log") continue;
    if (!is_shared)
      CHECK((mode & 077U) == 0);
    else if (entry.is_directory())
      CHECK(mode == 02770);
    else if (entry.path().filename() != "reserve")
      CHECK((mode & 040U) != 0);
  }
  CHECK(mode_of(directory / "out/000001.sst") == 0666);
}

}  // namespace sidekey::test
