// The shuffle's planner and tasks on real runs, with no coordinator between them.
#include "jobs/shuffle/shuffle.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/sort/merger.h"
#include "shared/sort/sorter.h"
#include "shared/store/directory_store.h"
#include "test/support/lone_attempt.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

constexpr uint32_t map_tasks = 20;

class Shuffle {
 public:
  explicit Shuffle(uint32_t fan_in) : fan_in_(fan_in) {
    job.phases = {{.name = "split"}, {.name = "map", .tasks = std::vector<Task>(map_tasks)}};
  }

  // Stream 0 gets these keys. Stream 1 gets one key from the first task, and so needs no merge.
  void map(uint32_t task, const Lines& keys, uint64_t checksum = 0) {
    LoneAttempt attempt(store_, 8 * mebibyte, ++attempts_);
    TaskResult result;
    MapSummary summary;
    for (const uint32_t stream : {0, 1}) {
      Sorter sorter(attempt, stream, attempt.memory_bytes(), /*sample_tails=*/true);
      for (const std::string& key : stream == 0 ? keys : Lines(task == 0 ? 1 : 0, "only"))
        sorter.add(key, key.size(), value_);
      auto [samples, indexes] = sorter.finish(result.files, map_tasks);
      summary.streams.push_back({.checksum = checksum, .samples = samples, .indexes = indexes});
    }
    result.summary = encode(summary);
    job.phases[1].tasks[task].commit = {.result = result};
  }

  // Plans the next phase, and runs it if it merges. Returns whether it did.
  bool merge() {
    const Catalog catalog;
    const std::map<JobId, Job> jobs;
    // The slots change from phase to phase, as when workers join.
    const Planning planning{.catalog = catalog,
                            .jobs = jobs,
                            .slots = static_cast<uint32_t>(4 * job.phases.size()),
                            .time_ms = 0,
                            .fan_in = fan_in_};
    job.phases.push_back(plan_shuffle(job, job.phases[1], 2, planning, {.name = "reduce"}));
    Phase& phase = job.phases.back();
    if (phase.name != merge_phase_name) return false;
    for (Task& task : phase.tasks) {
      const Brief brief = brief_merge(job, job.phases[1], phase, task);
      CHECK(brief.slices.size() <= 2 * size_t{fan_in_});
      LoneAttempt attempt(store_, 8 * mebibyte, ++attempts_);
      const Assignment assignment{
          .phase_params = brief.phase_params, .task_params = task.params, .slices = brief.slices};
      task.commit = {.result = run_merge(assignment, attempt)};
    }
    return true;
  }

  Lines reduce() {
    Lines keys;
    for (const Task& task : job.phases.back().tasks) {
      const auto share = decode<Share>(task.params);
      const std::vector<RunSlice> slices = slices_for(job, job.phases[1], share);
      for (const RunSlice& slice : slices) bytes_reduced += share.stream == 0 ? slice.bytes : 0;
      LoneAttempt attempt(store_, 8 * mebibyte, ++attempts_);
      for (Merger entries = merge_slices(slices, share.range, attempt); entries.next();)
        keys.emplace_back(entries.key());
    }
    return keys;
  }

  Job job;
  uint64_t bytes_reduced = 0;

 private:
  TemporaryDirectory directory_;
  DirectoryStore store_{directory_.path()};
  uint32_t fan_in_;
  uint64_t attempts_ = 0;
  // Too short for a run to be compressed.
  std::string value_ = std::string(30, 'v');
};

Lines keys_of_task(const std::string& spread, uint32_t task, size_t count) {
  std::mt19937 random(task);
  Lines keys;
  for (size_t row = task * count; row < (task + 1) * count; ++row) {
    uint64_t value = random() % 1'000'000;
    if (spread == "as the rows") value = row;
    if (spread == "mostly one value" && random() % 10 != 0) value = 500'000;
    keys.push_back(fmt::format("{:07}{:07}", value, row));
  }
  return keys;
}

}  // namespace

TEST_CASE("a shuffle gives every entry once and in order, through any number of merge phases") {
  const std::string spread = GENERATE("evenly", "as the rows", "mostly one value");
  const auto [fan_in, merges_expected] =
      GENERATE(table<uint32_t, int>({{default_fan_in, 0}, {5, 1}, {3, 2}}));
  CAPTURE(spread, fan_in);
  Shuffle shuffle(fan_in);
  Lines expected{"only"};
  for (uint32_t task = 0; task < map_tasks; ++task) {
    const Lines keys = keys_of_task(spread, task, task == 7 ? 0 : 20'000);
    shuffle.map(task, keys);
    expected.append_range(keys);
  }
  std::ranges::sort(expected);

  int merges = 0;
  while (shuffle.merge()) ++merges;
  CHECK(merges == merges_expected);
  CHECK(shuffle.job.phases.back().tasks.size() > 5);
  CHECK(std::ranges::equal(shuffle.reduce(), expected));
  // A merged run is marked where it will be cut, so not a byte of it is fetched twice.
  const Phase& before = *(shuffle.job.phases.end() - 2);
  if (merges > 0) CHECK(shuffle.bytes_reduced == total_bytes(output_files(before)));
}

TEST_CASE("a shuffle merges anew once a map task has run again and found other rows") {
  Shuffle shuffle(/*fan_in=*/3);
  Lines expected{"0000000", "only"};
  for (uint32_t task = 0; task < map_tasks; ++task) {
    const Lines keys = keys_of_task("evenly", task, 10);
    shuffle.map(task, keys);
    if (task != 3) expected.append_range(keys);
  }
  std::ranges::sort(expected);
  REQUIRE(shuffle.merge());
  shuffle.map(3, {"0000000"}, /*checksum=*/1);
  while (shuffle.merge()) continue;
  CHECK(shuffle.reduce() == expected);
}

}  // namespace sidekey::test
