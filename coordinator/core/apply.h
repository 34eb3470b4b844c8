#pragma once

#include "coordinator/core/records.h"

namespace sidekey {

enum class Verdict : uint8_t { accepted, stale };

constexpr size_t ended_jobs_kept = 100;
// These are counted apart, so that a busy table does not push users' jobs out.
constexpr size_t ended_upkeep_jobs_kept = 10;
// Of either sort, the last to end keep more of their history.
constexpr size_t unabridged_jobs_kept = 10;
constexpr size_t terms_kept = 100;
constexpr size_t writers_kept = 1000;

// The one step function of master, standby and recovery: no clock, socket, file or randomness.
// A stale record leaves the state as it was.
[[nodiscard]] Verdict apply(State& state, const Record& record, int64_t time_ms);

}  // namespace sidekey
