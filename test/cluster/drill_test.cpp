#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>

#include "test/cluster/orders.h"

namespace sidekey::test {
namespace {

Outcome drill(Words words) {
  words.insert(words.begin(), {"drill", "--format=jsonl"});
  return Sidekey(std::move(words)).wait();
}

std::vector<std::string> children_of(const Program& parent) {
  std::vector<std::string> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc"))
    if (read_file(entry.path() / "status").contains(fmt::format("\nPPid:\t{}\n", parent.id())))
      children.push_back(entry.path());
  return children;
}

}  // namespace

TEST_CASE("every drill passes") {
  const Outcome outcome = drill({"--seed=1"});
  INFO(outcome.err);
  CHECK(outcome.status == 0);

  Words ran;
  Words timed;
  for (const auto& row : outcome.rows()) {
    ran.emplace_back(row.at("scenario").as_string());
    CAPTURE(ran.back());
    CHECK(row.at("passed") == true);
    CHECK(row.at("tasks_redone") == 0);
    CHECK(row.at("checksum") == orders().checksum.c_str());
    CHECK(row.at("expected_checksum") == orders().checksum.c_str());
    if (row.at("takeover_ms").is_number() && ran.back() != "random") timed.push_back(ran.back());
  }
  CHECK(ran == Words{"kill-master", "stop-master", "pause-master", "cut-master", "kill-both",
                     "restart-etcd", "kill-worker", "pause-worker", "random"});
  CHECK(timed == Words{"kill-master", "stop-master", "pause-master", "cut-master", "kill-both"});
}

TEST_CASE("a drill runs on the user's file, and fails if its fault misses the build") {
  const TemporaryDirectory directory;
  const auto on = [&](std::string_view csv) {
    return drill({"stop-master", "--file", write_file(directory / "pets.csv", csv), "--key", "name",
                  "--index", "by_legs=>cf:[legs]"});
  };

  const Outcome hit = on("name,legs\nowl,2\ncat,4\nant,6\n");
  CHECK(hit.status == 0);
  CHECK(hit.rows().at(0).at("passed") == true);

  const Outcome missed = on("name,legs\n");
  CHECK(missed.status == 1);
  CHECK(missed.rows().at(0).at("passed") == false);
  CHECK(missed.err.contains("FAILED: stop-master missed the build"));
}

TEST_CASE("a drill that is asked for wrongly says why, and prints no row") {
  const auto [words, status, message] = GENERATE(table<Words, int, std::string>({
      {{"kill-everyone"}, 2, "there are kill-master, "},
      {{"kill-master", "--seed=1"}, 2, "--seed goes with"},
      {{"--file=rows.csv"}, 2, "--file needs --index"},
      {{"--key=id"}, 2, "--key goes with --file"},
      {{"--index=i=>cf:[colour]"}, 1, "colour"},
      {{"--etcd-binary=no-such-etcd"}, 1, "no-such-etcd"},
  }));
  const Outcome outcome = drill(words);
  CAPTURE(words, outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.err.contains(message));
  CHECK(outcome.out.empty());
}

TEST_CASE("an interrupted drill leaves no process or file, and needs no PATH") {
  const TemporaryDirectory outputs;
  const TemporaryDirectory scratch;
  Program running("drill",
                  {"/usr/bin/env", "-i", "TMPDIR=" + scratch.path().string(), sidekey_binary(),
                   "drill", "pause-master"},
                  outputs.path());
  wait_for("the fault", [&] {
    running.require_no_crash();
    return running.messages().contains("paused the master");
  });
  const std::vector<std::string> children = children_of(running);
  REQUIRE(children.size() >= 6);
  REQUIRE(!std::filesystem::is_empty(scratch.path()));

  ::kill(running.id(), SIGINT);

  CHECK(wait_for_exit(running) == 1);
  CHECK(running.last_messages().ends_with("interrupted"));
  CHECK(std::filesystem::is_empty(scratch.path()));
  for (const std::string& child : children) CHECK(!std::filesystem::exists(child));
}

}  // namespace sidekey::test
