#include <malloc.h>

#include <charconv>
#include <cstdio>
#include <iostream>
#include <vector>

#include "shared/base/error.h"
#include "shared/model/limits.h"
#include "test/simulation/big_build.h"
#include "test/simulation/scale.h"
#include "test/simulation/seed.h"

namespace sidekey::sim {
namespace {

constexpr const char* usage = R"(Usage: sidekey_sim --seeds FIRST-LAST
       sidekey_sim --seed N [--trace]
       sidekey_sim --scale [WORKERS TASKS]
       sidekey_sim --build BILLIONS-OF-ROWS WORKERS)";

uint32_t parse_number(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) fail(ErrorKind::usage, "{}", usage);
  return number;
}

int run_seeds(uint64_t first, uint64_t last, bool print_trace) {
  if (first > last) fail(ErrorKind::usage, "{}", usage);
  SeedResult total;
  uint64_t failed = 0;
  for (uint64_t seed = first; seed <= last; ++seed) {
    const SeedResult result = run_seed(seed, print_trace);
    total.trace_hash = (total.trace_hash * 31) + result.trace_hash;
    total.terms += result.terms;
    total.attempts += result.attempts;
    total.tasks_redone += result.tasks_redone;
    total.live.add(result.live);
    total.tally.add(result.tally);
    if (result.violation.empty()) continue;
    ++failed;
    fmt::print("seed {} failed: {}\n", seed, result.violation);
  }
  fmt::print("{} seeds, {} failed; {} terms, {} attempts, {} lost runs rebuilt; trace {:016x}\n",
             last - first + 1, failed, total.terms, total.attempts, total.tasks_redone,
             total.trace_hash);
  const LiveCounts& live = total.live;
  fmt::print("{} writes, {} layer files, {} compactions, {} updates; {} live answers, {} indexed\n",
             live.writes, live.layer_files, live.compactions, live.updates, live.answers,
             live.indexed_answers);
  fmt::print("{}", total.tally.summary());
  return failed == 0 ? 0 : 1;
}

int print_scale(uint32_t workers, uint32_t tasks) {
  if (workers == 0 || tasks == 0) fail(ErrorKind::usage, "{}", usage);
  const ScaleResult result = run_at_scale(workers, tasks);
  fmt::print(
      "{} workers did {} tasks in {:.0f} simulated seconds\n"
      "coordinator CPU per task  {:.1f} us\n"
      "log appended per task     {:.0f} bytes\n"
      "log at its largest        {} bytes\n"
      "largest of {:3} snapshots  {} bytes\n",
      workers, result.tasks_done, result.simulated_seconds, result.cpu_microseconds_per_task,
      result.log_bytes_per_task, result.log_bytes_max, result.snapshots, result.snapshot_bytes_max);
  return 0;
}

int print_big_build(uint32_t billions, uint32_t workers) {
  if (billions == 0 || workers == 0) fail(ErrorKind::usage, "{}", usage);
  const BigBuildResult result = run_big_build(billions * uint64_t{1'000'000'000}, workers);
  fmt::print("{} entries in {:.0f} simulated seconds, with {} merge phases\n", result.entries,
             result.simulated_seconds, result.merge_phases);
  for (const auto& [phase, count] : result.tasks) fmt::print("{:26}{}\n", phase + " tasks", count);
  fmt::print(
      "reads                     {}, of {} GB\n"
      "other requests            {}\n"
      "largest share             {} entries\n"
      "largest message           {} bytes\n"
      "coordinator CPU per task  {:.0f} us\n",
      result.reads, result.bytes_read / 1'000'000'000, result.writes, result.share_entries_max,
      result.message_bytes_max, result.cpu_microseconds_per_task);
  return 0;
}

int run(const std::vector<std::string_view>& words) {
  const std::string_view mode = words.empty() ? "" : words[0];
  if (mode == "--scale" && words.size() == 1) return print_scale(1000, 100'000);
  if (mode == "--scale" && words.size() == 3)
    return print_scale(parse_number(words[1]), parse_number(words[2]));
  if (mode == "--build" && words.size() == 3)
    return print_big_build(parse_number(words[1]), parse_number(words[2]));
  if (mode == "--seeds" && words.size() == 2 && words[1].contains('-')) {
    const size_t dash = words[1].find('-');
    return run_seeds(parse_number(words[1].substr(0, dash)),
                     parse_number(words[1].substr(dash + 1)), false);
  }
  const bool traced = words.size() == 3 && words[2] == "--trace";
  if (mode == "--seed" && (words.size() == 2 || traced))
    return run_seeds(parse_number(words[1]), parse_number(words[1]), traced);
  fail(ErrorKind::usage, "{}", usage);
}

}  // namespace
}  // namespace sidekey::sim

int main(int count, char** words) {
  // Else each task's buffers are mapped and faulted in afresh, which costs more than the task.
  ::mallopt(M_MMAP_THRESHOLD, 16 * sidekey::mebibyte);
  ::mallopt(M_TRIM_THRESHOLD, 256 * sidekey::mebibyte);
  // Keeps the trace in step with the product's messages on stderr.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return sidekey::sim::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
