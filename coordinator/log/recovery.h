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

// Reads every file that a recovery needs, and says what is wrong with each that is not whole.
std::vector<std::string> find_damage(Store& store);

// Whether `log` is a copy of the log that owns the store.
bool is_copy_of_owner(Store& store, Log& log);

// Brings the store's snapshot up to date with `old_log`, if that is still the store's own. Its last
// writes are then recovered too, even though its process was killed before it could save them.
void save_last_writes(Store& store, Log& old_log);

}  // namespace sidekey
