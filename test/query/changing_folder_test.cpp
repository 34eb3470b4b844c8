// Queries on a folder that another program is compacting or writing to.
#include <catch2/catch_test_macros.hpp>
#include <thread>

#include "client/cursor.h"
#include "shared/source/guarded_sources.h"
#include "shared/source/steady_listing.h"
#include "test/cluster/test_cluster.h"
#include "test/http/curl.h"
#include "test/support/lake_file.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;

std::string write_rows(const std::string& path, size_t rows) {
  return write_lake_file(path, {column_of("n", "int64", rows, [](size_t row) { return row; })});
}

Lines names_of(const std::optional<std::vector<OutsideFile>>& files) {
  Lines names;
  for (const OutsideFile& file : files.value_or(std::vector<OutsideFile>()))
    names.push_back(fs::path(file.uri).filename());
  return names;
}

}  // namespace

TEST_CASE("a listing that a compaction overtakes has the new file") {
  const TemporaryDirectory lake;
  write_rows(lake / "a/old", 1);
  write_rows(lake / "b/old", 1);
  // When the second folder is reached, its rows move to the first, which has been listed.
  std::string first;
  bool compacted = false;
  GuardedSources sources(Reach::anywhere);
  const auto files = sources.list(lake.path(), [&](std::string_view folder) {
    if (first.empty()) first = folder;
    if (folder != first && !std::exchange(compacted, true)) {
      write_rows(lake / (first + "/new"), 1);
      fs::remove(lake / (std::string(folder) + "/old"));
    }
    return true;
  });
  CHECK(compacted);
  CHECK(names_of(files) == Lines{"new", "old"});
}

TEST_CASE(
    "a listing is not held up by files that come, and is passing trouble if they keep going") {
  std::vector<OutsideFile> files;
  const auto grown = list_steadily("/lake", [&] {
    files.push_back({.uri = fmt::format("/lake/{}", files.size())});
    return ListingPass{.files = files};
  });
  CHECK(names_of(grown) == Lines{"0", "1"});

  int passes = 0;
  try {
    list_steadily("/lake", [&] {
      return ListingPass{.files = {{{.uri = fmt::format("/lake/{}", ++passes)}}}};
    });
    FAIL("a listing that never stood still was taken");
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::unavailable);
  }
}

TEST_CASE("a count beside a compactor is never short") {
  constexpr size_t files = 40;
  constexpr size_t rows_each = 10;
  const Sandbox box;
  const std::string bytes = read_file(write_rows(box / "model", rows_each));
  fs::create_directory(box / "lake");
  const auto name = [&](size_t number) { return box / fmt::format("lake/{}", number); };
  for (size_t file = 0; file < files; ++file) write_file(name(file), bytes);
  box.ok({"attach", "t", box / "lake"});

  const std::jthread compactor([&](const std::stop_token& stop) {
    for (size_t old = 0; !stop.stop_requested(); ++old) {
      fs::rename(write_file(box / "lake/.new", bytes), name(old + files));
      fs::remove(name(old));
      std::this_thread::sleep_for(std::chrono::milliseconds(old % 4 == 0 ? 60 : 0));
    }
  });
  size_t answers = 0;
  for (int query = 0; query < 40; ++query) {
    const Outcome outcome = box.run({"query", "t", "--count", "--where=n >= 0", "--format=jsonl"});
    if (outcome.status != 0) {
      check_failure(outcome, 1, {"since it was listed"});
      continue;
    }
    // For a moment, the folder really has both the new file and the old.
    CHECK(outcome.rows().at(0).at("count").to_number<size_t>() >= files * rows_each);
    ++answers;
  }
  CHECK(answers > 0);
}

TEST_CASE("a query starts over when a file goes before any row has left, and else fails") {
  const Sandbox box;
  constexpr size_t rows_each = 700'000;
  for (const char* name : {"a", "b", "c"})
    write_rows(box / fmt::format("lake/{}", name), rows_each);
  const std::string config =
      write_file(box / "config", "[source.own]\nroot = " + box / "lake" + "\n");
  Sidekey server({"serve", "--data", box / "data", "--listen=127.0.0.1:0", "--config", config});
  const std::string address = listening_address(server);
  Cli({"--connect", address}).ok({"attach", "t", box / "lake"});
  Client client({address});

  Cursor few(client, "t", {.where = "n = 5"});
  REQUIRE(few.summary().matches < 3);
  fs::rename(box / "lake/c", box / "lake/d");
  size_t found = 0;
  while (few.next() != nullptr) ++found;
  CHECK(found == 3);

  Cursor all(client, "t", {});
  fs::rename(box / "lake/d", box / "lake/e");
  found = 0;
  const auto read_all = [&] {
    while (all.next() != nullptr) ++found;
  };
  CHECK_THROWS_AS(read_all(), Error);
  CHECK(found > 0);

  // A client is told to try again, and not that its request is wrong.
  write_file(box / "lake/f", read_file(box / "lake/a").substr(0, 100));
  const std::string token = split(Sidekey({"api-token"}).wait().out, '\n').at(0);
  const Answer answer =
      curl(http_url(server) + "/api/query", {"--header", "Authorization: Bearer " + token, "--json",
                                             R"({"sql": "SELECT count(*) FROM t WHERE n = 5"})"});
  CHECK(answer.status == 503);
  CHECK(answer.body.contains("still being written"));
}

}  // namespace sidekey::test
