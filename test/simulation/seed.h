#pragma once

#include <cstdint>
#include <string>

#include "test/simulation/tally.h"

namespace sidekey::sim {

// What befell the live table, which shows that a run was not an idle one.
struct LiveCounts {
  uint64_t writes = 0;
  uint64_t layer_files = 0;
  uint64_t compactions = 0;
  uint64_t updates = 0;
  uint64_t answers = 0;
  uint64_t indexed_answers = 0;

  void add(const LiveCounts& more) {
    writes += more.writes;
    layer_files += more.layer_files;
    compactions += more.compactions;
    updates += more.updates;
    answers += more.answers;
    indexed_answers += more.indexed_answers;
  }
};

struct SeedResult {
  std::string violation;  // Empty if the seed passed.
  uint64_t trace_hash = 0;
  uint64_t terms = 0;
  uint64_t attempts = 0;
  uint64_t tasks_redone = 0;
  uint64_t pauses_by_user = 0;
  uint64_t pauses_for_room = 0;
  LiveCounts live;
  Tally tally;
};

// Runs the workload under the faults that the seed picks, stops them, and expects it to finish.
SeedResult run_seed(uint64_t seed, bool print_trace = false);

}  // namespace sidekey::sim
