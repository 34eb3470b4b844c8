#pragma once

#include <cstdint>
#include <limits>

namespace sidekey {

// A file's rows from `first` to before `end`.
struct RowRange {
  uint64_t first = 0;
  uint64_t end = std::numeric_limits<int64_t>::max();
};

}  // namespace sidekey
