#pragma once

#include <cstdint>

namespace sidekey::sim {

struct ScaleResult {
  uint64_t tasks_done = 0;
  double simulated_seconds = 0;
  double cpu_microseconds_per_task = 0;
  double log_bytes_per_task = 0;
  uint64_t log_bytes_max = 0;
  uint64_t snapshots = 0;
  uint64_t snapshot_bytes_max = 0;
};

// One coordinator drives a job of two equal phases, whose tasks only wait for about a second.
ScaleResult run_at_scale(uint32_t workers, uint32_t tasks);

}  // namespace sidekey::sim
