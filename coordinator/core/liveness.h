// Which data files may still be read.
//
// Invariant: a file is dead only after a durable record has ended whatever wrote it, and nothing
// can refer to it again. Age proves nothing, since a paused worker may wake at any time. Death is
// for ever, so even a deposed master that judges from an old state deletes nothing live.
#pragma once

#include <set>

#include "coordinator/core/state.h"

namespace sidekey {

// The files of tables, indexes and running jobs.
std::set<std::string> referenced_files(const State& state);

// Those of `names` that are dead. `held` are files that the master keeps for its clients.
std::vector<std::string> dead_files(const State& state, const std::vector<std::string>& names,
                                    const std::set<std::string>& held);

}  // namespace sidekey
