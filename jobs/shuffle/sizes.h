// How many tasks a shuffle's phases have. Small tasks keep all slots busy to the end of a phase,
// and large ones need fewer requests to the store.
#pragma once

#include <cstdint>

namespace sidekey {

// What the map phase wrote for one stream, or for all.
struct Volume {
  uint64_t weight = 0;  // As its samples add up.
  uint64_t bytes = 0;
};

class StreamSizes {
 public:
  StreamSizes(Volume stream, Volume all, uint64_t slots, uint64_t fan_in);

  // How many shares would keep the slots busy.
  [[nodiscard]] uint64_t shares_wanted() const { return shares_wanted_; }
  // How many shares there are if they read from `runs` runs.
  [[nodiscard]] uint64_t shares(uint64_t runs) const;
  [[nodiscard]] bool needs_merge(uint64_t runs) const;
  // How many of `runs` one group should have. It is at least 2.
  [[nodiscard]] uint64_t group_runs(uint64_t runs) const;
  // Into how many tasks a group of that size is cut.
  [[nodiscard]] uint64_t group_tasks(uint64_t bytes) const;

 private:
  uint64_t bytes_;
  uint64_t fan_in_;
  uint64_t shares_wanted_;
  uint64_t merge_bytes_;
};

}  // namespace sidekey
