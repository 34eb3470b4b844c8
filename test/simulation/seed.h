#pragma once

#include <cstdint>
#include <string>

namespace sidekey::sim {

struct SeedResult {
  std::string violation;  // Empty if the seed passed.
  uint64_t trace_hash = 0;
  uint64_t terms = 0;
  uint64_t attempts = 0;
  uint64_t tasks_redone = 0;
};

// Runs the workload under the faults that the seed picks, stops them, and expects it to finish.
SeedResult run_seed(uint64_t seed, bool print_trace = false);

}  // namespace sidekey::sim
