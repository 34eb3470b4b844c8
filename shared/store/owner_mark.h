// The line in a store that names the one log which may use it; see coordinator/log/owner.h.
#pragma once

#include <algorithm>

#include "shared/store/store.h"

namespace sidekey {

inline const std::string owner_file = "owner";
// A Read that names no table, and gives the mark.
inline const std::string owner_read = "owner";

// Empty if the store has none.
inline std::string read_owner_mark(Store& store) {
  return std::ranges::contains(store.list(""), owner_file) ? store.get(owner_file) : "";
}

}  // namespace sidekey
