// The opening that the scenario tests share. The auditor watches each of them throughout.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/simulation/cluster.h"
#include "test/simulation/requests.h"

namespace sidekey::sim {

constexpr Millis past_the_lease = Etcd::lease + Millis(1000);
// Longer than two of the master's periodic sweeps take.
constexpr Millis two_sweeps{25'000};
inline const Condition most_rows{.sql = "a >= 1",
                                 .matches = [](const Row& row) { return row.a >= 1; }};

// A cluster with no faults of its own, and the model's table loaded.
class Scene : public Cluster {
 public:
  explicit Scene(const Setup& setup = {}, bool loaded = true) : Cluster(setup) {
    if (loaded) REQUIRE(client.run(load_request(client, rows)).state == JobState::done);
  }

  JobId start_build(const std::string& index = "by_a") {
    return client.submit(build_request({index})).id;
  }
  JobStatus finish(JobId job) {
    JobStatus status = client.wait_for(job);
    INFO(status.message);
    REQUIRE(status.state == JobState::done);
    return status;
  }
  JobStatus build(const std::string& index = "by_a") { return finish(start_build(index)); }
  void drop(const std::string& index = "by_a") { finish(client.submit(drop_request({index})).id); }
  Index index() { return find_index(client.table(table_name), "by_a"); }
  [[nodiscard]] uint64_t attempts_granted() const { return auditor.state().next_attempt - 1; }

  // Acts once, inside the next such call on a file whose name contains `part`.
  void at_call(std::string call, std::string part, std::function<void(Process&)> action) {
    struck = false;
    world.on_step = [this, call = std::move(call), part = std::move(part),
                     action = std::move(action)](Process& process, std::string_view seen,
                                                 std::string_view subject) {
      if (seen == call && subject.contains(part) && !std::exchange(struck, true)) action(process);
    };
  }

  // Acts once, as the log's `count`th entry from now lands.
  void at_entry(int count, std::function<void()> action) {
    struck = false;
    auditor.on_entry = [this, count, action = std::move(action)](const LogEntry&) mutable {
      if (--count != 0) return;
      struck = true;
      action();
    };
  }

  void wait_until_struck() {
    world.wait_until([&] { return struck; });
  }

  // by_a has the undisturbed checksum, and it, a scan and the model give the same rows.
  void expect_exact() {
    CHECK(index().data.segments.at(0).checksum == undisturbed_checksum(0, "by_a"));
    QueryRequest indexed = query_request(most_rows, 0);
    QueryRequest scan = indexed;
    indexed.use_index = "by_a";
    scan.no_index = true;
    CHECK(client.query(table_name, indexed).rows == expected_rows(rows, most_rows));
    CHECK(client.query(table_name, scan).rows == expected_rows(rows, most_rows));
  }

  Client& client = add_client();
  Rows rows = make_rows(0);
  bool struck = false;
};

// The message of whatever `action` throws.
inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace sidekey::sim
