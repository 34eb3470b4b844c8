#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "coordinator/core/state.h"

namespace sidekey {

// What a coordinator says of itself to health checks, metrics and the console. It names no table.
struct CoordinatorVitals {
  bool master = false;
  std::string master_address;                   // Empty while it knows of none.
  bool troubled = false;                        // The log or the store does not answer.
  std::map<std::string, std::string> consoles;  // URLs by coordinator's address; empty for none.
  std::vector<ProcessStatus> processes;         // On a master.

  uint64_t term = 0;
  uint64_t jobs_started = 0;
  uint64_t attempts_granted = 0;
  std::map<JobState, uint64_t> jobs;  // Those that it remembers.
  uint64_t tasks_waiting = 0;
  uint64_t attempts_running = 0;
  uint64_t tables = 0;
  uint64_t layers = 0;
  std::map<IndexState, uint64_t> indexes;
};

// Fills in what the log says.
CoordinatorVitals vitals_of(const State& state);

}  // namespace sidekey
