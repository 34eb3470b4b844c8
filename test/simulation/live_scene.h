// The opening of the scenarios that write.
#pragma once

#include "test/simulation/live_table.h"
#include "test/simulation/scene.h"

namespace sidekey::sim {

// A live table of two layers, each a file. No index update starts unasked.
class LiveScene : public Scene {
 public:
  explicit LiveScene(Setup setup = {}, uint64_t ttl_seconds = 0)
      : Scene(with_real_kinds(setup), /*loaded=*/false), live(*this, ttl_seconds) {
    run(live.create_request());
    put_file(0);
    put_file(rows_per_file / 2);
  }

  static constexpr int rows_per_file = 20;

  JobStatus run(const Submit& submit) { return finish(client.submit(submit).id); }

  Change file_of_rows(int first_row) {
    std::vector<std::string> keys(rows_per_file);
    for (std::string& key : keys) key = fmt::format("r{}", first_row++);
    return live.random_put(keys, /*bulky=*/true);
  }
  void put_file(int first_row = 0) { live.write(client, file_of_rows(first_row)); }
  static Change put_of(const std::string& key, const std::string& a) {
    return {.columns = {"cf:a"}, .rows = {{key, {a}}}};
  }
  void delete_row(const std::string& key) {
    live.write(client, {.rows = {{key, {}}}, .deletes_rows = true});
  }

  [[nodiscard]] size_t layers() const { return live.logged().layers.size(); }
  [[nodiscard]] std::string oldest_file() const { return live.logged().layers[0].files[0].name; }

  // The model checks each answer.
  void expect_exact_scan() { CHECK(!live.read(client, {}).rows.empty()); }
  void expect_exact_index() {
    expect_exact_scan();
    live.read(client, {.index = "by_a"});
    live.read(client, {.index = "by_a", .covered = true});
  }

  LiveTable live;

 private:
  static Setup with_real_kinds(Setup setup) {
    setup.kinds = &job_kinds();
    return setup;
  }
};

}  // namespace sidekey::sim
