#include "test/cluster/orders.h"

#include <catch2/catch_test_macros.hpp>

namespace sidekey::test {
namespace {

Words build_at(uint64_t rows_per_second) {
  Words words = full_speed_build();
  words.push_back("--max-rows-per-second=" + std::to_string(rows_per_second));
  return words;
}

}  // namespace

const Workload& orders() {
  static const TemporaryDirectory directory;
  static const Workload workload = [] {
    Workload generated = generate_workload(sidekey_binary(), directory / "orders.csv");
    build_undisturbed(generated);
    return generated;
  }();
  return workload;
}

void load_orders(const Cli& cli) { cli.ok({"load", "orders", orders().file, "--key", "id"}); }

Words full_speed_build() { return {"build", "orders", orders().index_spec}; }

Words slow_build() { return build_at(orders().rows / 6); }

Words crawling_build() { return build_at(1); }

JobStatus wait_until_mid_map(TestCluster& cluster) {
  return cluster.wait_for_job(build_job, [](const JobStatus& job) {
    return !tasks_in(job, "map", "done").empty() && !tasks_in(job, "map", "running").empty();
  });
}

void check_index(const Cli& cli) {
  const auto indexes = cli.rows({"show", "orders"});
  REQUIRE(indexes.size() == 1);
  CHECK(indexes[0].at("state") == "ACTIVE");
  CHECK(std::string(indexes[0].at("checksum").as_string()) == orders().checksum);
  cli.ok({"verify", "orders"});
}

}  // namespace sidekey::test
