// What a drill builds, and what the result must be.
#pragma once

#include "cli/drill/program.h"

namespace sidekey {

struct Workload {
  std::filesystem::path sidekey;
  std::string file;
  std::vector<std::string> load_options;
  std::string index_spec;

  // From an undisturbed build with no cluster.
  uint64_t rows = 0;
  std::string checksum;

  // Starts `sidekey VERB TABLE ...` on `place`, which is a --data or --connect option.
  [[nodiscard]] Program start_load(const std::string& place,
                                   const std::filesystem::path& directory) const;
  [[nodiscard]] Program start_build(const std::string& place, uint64_t rows_per_second_max,
                                    const std::filesystem::path& directory) const;
  [[nodiscard]] Program start_verify(const std::string& place,
                                     const std::filesystem::path& directory) const;
};

// Writes the same CSV file every time, and returns a workload on it.
Workload generate_workload(const std::filesystem::path& sidekey, const std::string& file);

// Fills in `rows` and `checksum`. Throws what sidekey says of a wrong file, key or spec.
void build_undisturbed(Workload& workload);

// What a finished build printed: one for each index, joined by commas.
std::string checksum_printed_by(const Program& build);

}  // namespace sidekey
