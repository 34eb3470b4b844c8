#pragma once

#include "coordinator/core/state.h"
#include "coordinator/log/log.h"
#include "shared/store/store.h"

namespace sidekey {

inline const std::string set_aside_folder = "set-aside";

struct Recovery {
  State state;  // Its time is the moment that was restored.
  size_t files_set_aside = 0;
};

// Starts an empty `log` from the store's newest snapshot, as a new incarnation, which fences out
// every process of the old one. Files that the snapshot does not know are moved to
// set_aside_folder. If it is interrupted, run it again.
Recovery recover(Store& store, Log& log);

}  // namespace sidekey
