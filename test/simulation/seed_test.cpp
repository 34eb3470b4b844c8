#include "test/simulation/seed.h"

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "test/simulation/scale.h"

namespace sidekey::sim {

TEST_CASE("a seed replays exactly, whatever ran before it") {
  constexpr uint64_t seeds = 20;
  std::vector<uint64_t> hashes;
  hashes.reserve(seeds);
  for (uint64_t seed = 0; seed < seeds; ++seed) hashes.push_back(run_seed(seed).trace_hash);
  for (uint64_t seed = seeds; seed-- > 0;) CHECK(run_seed(seed).trace_hash == hashes[seed]);
  CHECK(std::set(hashes.begin(), hashes.end()).size() == seeds);
}

TEST_CASE("seeds write files, compact, update, pause jobs, and answer through indexes") {
  constexpr uint64_t seeds = 30;
  LiveCounts total;
  uint64_t pauses_by_user = 0;
  uint64_t pauses_for_room = 0;
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    const SeedResult result = run_seed(seed);
    total.add(result.live);
    pauses_by_user += result.pauses_by_user;
    pauses_for_room += result.pauses_for_room;
  }
  CHECK(pauses_by_user > 0);
  CHECK(pauses_for_room > 0);
  CHECK(total.layer_files >= seeds);
  CHECK(total.compactions >= seeds);
  CHECK(total.updates >= seeds);
  CHECK(total.indexed_answers >= seeds);
}

TEST_CASE("a task costs the coordinator no more in a large job than in a small one") {
  const ScaleResult small = run_at_scale(100, 2000);
  const ScaleResult large = run_at_scale(100, 60'000);
  CHECK(large.tasks_done == 60'000);
  CHECK(large.cpu_microseconds_per_task < 2 * small.cpu_microseconds_per_task);
  CHECK(large.log_bytes_per_task < 400);
  CHECK(large.log_bytes_max < large.snapshot_bytes_max);
}

}  // namespace sidekey::sim
