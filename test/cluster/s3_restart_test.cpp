#include <catch2/catch_test_macros.hpp>

#include "test/cluster/orders.h"
#include "test/support/s3_server.h"
#include "test/support/sandbox.h"

namespace sidekey::test {

TEST_CASE("a build survives its S3 server being killed, and no task loses a try") {
  S3Server s3;
  const TemporaryDirectory directory;
  Sidekey coordinator(
      Words{"coordinator", "--data", directory / "data", "--listen", "127.0.0.1:0"} +
      s3.store_options("cluster/"));
  const Cli cli({"--connect", listening_address(coordinator)});
  // It is told nothing of the store.
  auto worker = cli.start({"worker", "--threads=2"});
  load_orders(cli);

  const auto building = cli.start(slow_build());
  const auto job = [&] { return cli.rows({"job", "list"}).back(); };
  wait_for("a map task to commit", [&] {
    const auto now = job();
    return now.at("phase") == "map" && now.at("tasks_done").as_int64() > 1 &&
           now.at("kind") == "build";
  });
  s3.program().kill();
  wait_for("a task to miss the store",
           [&] { return worker->err_so_far().contains("waits for the store"); });
  CHECK(job().at("state") == "running");
  s3.restart();

  const Outcome built = wait_for_exit(*building);
  INFO(built.err << worker->err_so_far());
  CHECK(built.status == 0);
  CHECK(!worker->err_so_far().contains(" failed: "));
  // A new worker has nothing cached, so it checks what the server kept.
  worker.reset();
  worker = cli.start({"worker", "--scratch", directory / "scratch"});
  check_index(cli);
}

}  // namespace sidekey::test
