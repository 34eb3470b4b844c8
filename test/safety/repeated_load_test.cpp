// A load that is repeated, or that has company, adds the current files' rows once.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>

#include "test/cluster/test_cluster.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

std::string numbers(int count) {
  std::string csv = "n\n";
  for (int n = 0; n < count; ++n) csv += fmt::format("{}\n", n);
  return csv;
}

// A server that may read `in/`, and has a table of one numbered row.
class Served : public TemporaryDirectory {
 public:
  Served() {
    std::filesystem::create_directory(*this / "in");
    write_file(*this / "in/a.csv", numbers(5000));
    cli.ok({"load", "t", write_file(*this / "first.csv", numbers(1))});
  }

  [[nodiscard]] Words append() const { return {"load", "t", "file://" + *this / "in", "--append"}; }
  [[nodiscard]] int64_t rows() const {
    return cli.rows({"query", "t", "--count"}).at(0).at("count").as_int64();
  }
  void wait_for_job(const char* field, const char* value) const {
    wait_for(value, [&] {
      return std::ranges::any_of(cli.rows({"job", "list"}), [&](const boost::json::value& job) {
        return job.at("id") == 2 && job.at(field) == value;
      });
    });
  }
  // Starts job 2, which then reads rows far too slowly to finish.
  [[nodiscard]] std::unique_ptr<Sidekey> start_slow_append() const {
    auto command = cli.start(append() + Words{"--max-rows-per-second=10"});
    wait_for_job("phase", "sort");
    return command;
  }
  void finish_unwatched() const {
    start_slow_append().reset();
    cli.ok({"job", "throttle", "2", "0"});
    wait_for_job("state", "done");
  }

  Sidekey server{{"serve", "--data", *this / "data", "--listen=127.0.0.1:0", "--config",
                  write_file(*this / "config", "[source.in]\nroot = " + *this / "in\n")}};
  Cli cli{{"--connect", listening_address(server)}};
};

}  // namespace

TEST_CASE("a repeated load of an address starts over if the files there have changed") {
  const Served served;
  served.start_slow_append().reset();
  write_file(served / "in/b.csv", numbers(7));
  CHECK(served.cli.run(served.append()).err.contains("Loaded 5007 rows"));
  CHECK(served.rows() == 5008);
  served.wait_for_job("state", "cancelled");
}

TEST_CASE("an append that finished unwatched is reported by its repetition, and not run again") {
  const Served served;
  served.finish_unwatched();
  CHECK(served.cli.run(served.append()).err.contains("not added again"));
  CHECK(served.rows() == 5001);
  served.cli.ok(served.append());
  CHECK(served.rows() == 10'001);
}

TEST_CASE("an append that finished unwatched does not answer for other files or another table") {
  for (const bool changes_file : {true, false}) {
    const Served served;
    served.finish_unwatched();
    if (changes_file)
      write_file(served / "in/a.csv", numbers(3));
    else
      served.cli.ok({"shell", "-e", "DROP TABLE t"});
    served.cli.ok(served.append());
    CHECK(served.rows() == (changes_file ? 5004 : 5000));
  }
}

TEST_CASE("a detached append lands although the next one finds other files") {
  const Served served;
  const Words slowly{"--detach", "--max-rows-per-second=10"};
  served.cli.ok(served.append() + slowly);
  served.wait_for_job("phase", "sort");
  write_file(served / "in/b.csv", numbers(7));
  served.cli.ok(served.append());
  served.cli.ok({"job", "throttle", "2", "0"});
  served.cli.ok({"job", "wait", "2"});
  CHECK(served.rows() == 10'008);
}

TEST_CASE("rows that are added during an append get numbers of their own") {
  const Served served;
  const auto slow = served.start_slow_append();
  served.cli.ok({"shell", "-e", "INSERT INTO t (n) VALUES (-1)"});
  served.cli.ok({"load", "t", write_file(served / "other.csv", numbers(20)), "--append"});
  served.cli.ok({"job", "throttle", "2", "0"});
  CHECK(wait_for_exit(*slow).status == 0);
  CHECK(served.rows() == 5022);
}

}  // namespace sidekey::test
