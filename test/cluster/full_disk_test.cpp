#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>

#include "shared/model/limits.h"
#include "test/cluster/orders.h"
#include "test/support/sandbox.h"
#include "test/support/small_disk.h"

namespace sidekey::test {
namespace {

constexpr uint64_t disk_bytes = 32 * mebibyte;

}  // namespace

TEST_CASE("a full disk pauses a server's build, which ends once there is room") {
  // To the last block; and so that the build's own files fill it.
  const uint64_t bytes_left = GENERATE(uint64_t{0}, (disk_bytes / 16) + (128 * kibibyte));
  CAPTURE(bytes_left);
  const SmallDisk disk(disk_bytes);
  Sidekey server({"serve", "--data", disk / "data", "--listen", "127.0.0.1:0"});
  const Cli cli({"--connect", listening_address(server)});
  load_orders(cli);
  disk.fill(bytes_left);

  const auto build = cli.start(full_speed_build());
  wait_for("the pause",
           [&] { return build->err_so_far().contains("Job 2 is paused: the disk is full"); });
  CHECK(cli.rows({"show", "orders"}).at(0).at("state") == "BUILDING");
  CHECK(cli.rows({"query", "orders", "--limit", "3"}).size() == 3);

  disk.empty();
  CHECK(wait_for_exit(*build).status == 0);
  CHECK(cli.rows({"job", "show", "2"}).at(0).at("tasks_redone") == 0);
  check_index(cli);
}

TEST_CASE("with no server, a full disk ends the command; cancel and drop still free room") {
  const SmallDisk disk(disk_bytes);
  const Cli cli({"--data", disk / "data"});
  load_orders(cli);
  const auto table_files = files_under(disk / "data/store/data");
  cli.ok(full_speed_build());
  disk.fill();

  const Words another{"build", "orders", "by_id=>[id]"};
  check_failure(cli.run(another), 1, {"job 3 is paused", "the disk is full", "repeat the command"});
  CHECK(cli.rows({"job", "show", "3"}).at(0).at("state") == "paused");
  cli.ok({"job", "cancel", "3"});
  cli.ok({"drop", "orders", "by_customer", "by_id"});
  CHECK(files_under(disk / "data/store/data") == table_files);

  // With the reserve taken too, nothing can be logged; but nothing hangs, and nothing is lost.
  std::filesystem::remove(disk / "data/log/reserve");
  disk.fill();
  check_failure(cli.run(another), 1, {"the disk is full"});
  disk.empty();
  cli.ok(full_speed_build());
  check_index(cli);
}

TEST_CASE("a server whose log has no room at all waits for some, and loses no write") {
  const SmallDisk disk(disk_bytes);
  Sidekey server({"serve", "--data", disk / "data", "--listen", "127.0.0.1:0"});
  const Cli cli({"--connect", listening_address(server)});
  cli.ok({"shell", "-e", "create 't','f'; put 't','before','f:q','1'"});
  std::filesystem::remove(disk / "data/log/reserve");
  disk.fill();

  std::string puts;
  constexpr size_t rows = 30;
  for (size_t row = 0; row < rows; ++row)
    puts += fmt::format("put 't','r{}','f:q','{}'\n", row, row);
  const auto writer = cli.start({"shell", "-e", puts});
  wait_for("the log to stall",
           [&] { return server.err_so_far().contains("the disk is full: the log"); });
  disk.empty();
  CHECK(wait_for_exit(*writer).status == 0);

  server.process().signal(SIGKILL);
  server.process().wait();
  CHECK(Cli({"--data", disk / "data"}).rows({"query", "t"}).size() == rows + 1);
}

}  // namespace sidekey::test
