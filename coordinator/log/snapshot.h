// The coordinator's own files in the store: snapshots of the state, and entries too large for the
// log. Their names sort by incarnation and slot.
#pragma once

#include "coordinator/core/records.h"
#include "shared/store/store.h"

namespace sidekey {

struct LogPosition {
  uint64_t incarnation = 0;
  uint64_t slot = 0;

  auto operator<=>(const LogPosition&) const = default;
};

std::string pack_entry(const LogEntry& entry);
// `holder` is the slot or file that the bytes came from, for error messages.
LogEntry unpack_entry(std::string_view packed, const std::string& holder);

// Returns the file's name. Its checksum is part of it, which keeps a deposed master from
// overwriting its successor's.
std::string write_spill(Store& store, LogPosition position, std::string_view packed);

std::optional<LogPosition> newest_snapshot(Store& store);
State read_snapshot(Store& store, LogPosition position);
// Returns the snapshot's size in bytes.
size_t write_snapshot(Store& store, const State& state, uint64_t slot);
// Removes the snapshots and spilled entries that the snapshot at `position` makes needless.
void remove_superseded(Store& store, LogPosition position);

}  // namespace sidekey
