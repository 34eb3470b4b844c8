#include <fmt/ranges.h>
#include <sys/resource.h>

#include <catch2/catch_test_macros.hpp>
#include <fstream>

#include "shared/model/limits.h"
#include "test/cluster/test_cluster.h"
#include "test/support/memory.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

constexpr size_t budget_bytes = 16 * mebibyte;
constexpr size_t body_bytes = 8 * kibibyte;
constexpr size_t rows = 20 * budget_bytes / body_bytes;
constexpr rlim_t open_files = 128;

// `id` ascends with the row key, and nine rows in ten have one `tag`.
void load_large_rows(const Sandbox& sandbox) {
  std::ofstream csv(sandbox / "rows.csv");
  csv << "id,tag,body\n";
  for (size_t id = 0; id < rows; ++id)
    csv << fmt::format("{0},{1},b{0:x<{2}}\n", id, id % 10 == 0 ? id : 5, body_bytes);
  csv.close();
  sandbox.ok({"load", "t", sandbox / "rows.csv", "--key=id"});
}

}  // namespace

TEST_CASE("sorted and skewed data 20 times the budget builds, in more runs than file handles") {
  const Sandbox sandbox;
  load_large_rows(sandbox);
  Sidekey server({"serve", "--data", sandbox / "data", "--listen=127.0.0.1:0", "--threads=1",
                  fmt::format("--memory={}MiB", budget_bytes / mebibyte)});
  const Cli cli({"--connect", listening_address(server)});
  const pid_t process = server.process().id();
  const rlimit few{.rlim_cur = open_files, .rlim_max = open_files};
  REQUIRE(::prlimit(process, RLIMIT_NOFILE, &few, nullptr) == 0);
  const size_t idle_bytes = peak_resident_bytes(process);

  // Indexes share the memory, so that each more of them makes the runs of all shorter.
  Lines indexes{"sorted=>[id]", "skewed=>[tag]"};
  while (indexes.size() * rows * body_bytes / budget_bytes <= open_files)
    indexes.push_back(fmt::format("small{}=>[tag]", indexes.size()));
  cli.ok({"build", "t", fmt::to_string(fmt::join(indexes, "#")), "--covered",
          "sorted=>[body]#skewed=>[body]"});
  if (memory_is_measurable) CHECK(peak_resident_bytes(process) - idle_bytes < 2 * budget_bytes);

  for (const auto& index : cli.rows({"show", "t"})) CHECK(index.at("entries") == rows);
  CHECK(cli.rows({"job", "show", "2"}).at(0).at("tasks_redone") == 0);
  cli.ok({"verify", "t"});
}

TEST_CASE("more threads than the limit on open files can serve are refused") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "a\n1\n");
  const auto build = [&](const std::string& option) {
    return run_program({"sh", "-c", R"(ulimit -n 128; "$0" build t 'i=>[a]' --data "$1" $2)",
                        binary_path(), sandbox / "data", option});
  };
  check_failure(build("--threads=2"), 1, {"208 open files", "ulimit"});
  CHECK(build("").status == 0);
}

}  // namespace sidekey::test
