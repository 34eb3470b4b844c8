// The benchmark's W4 on a table of billions of rows. The planner, the coordinator and the workers'
// scheduling are the product's, and so are all specs, file lists and messages. Only the tasks are
// stand-ins: each works out from its assignment what it would write, request and wait for.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sidekey::sim {

struct BigBuildResult {
  uint64_t entries = 0;                   // In the indexes that were published.
  std::map<std::string, uint64_t> tasks;  // By phase.
  uint64_t merge_phases = 0;
  uint64_t reads = 0;
  uint64_t writes = 0;  // And lists and removals, which S3 prices alike or gives free.
  uint64_t bytes_read = 0;
  uint64_t share_entries_max = 0;
  uint64_t message_bytes_max = 0;
  double cpu_microseconds_per_task = 0;  // The coordinator's, errands included.
  double simulated_seconds = 0;
};

BigBuildResult run_big_build(uint64_t rows, uint32_t workers);

}  // namespace sidekey::sim
