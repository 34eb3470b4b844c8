// A merge task joins one key range of a group of runs into one run. Its summary is that run's
// RunIndex, which has a mark at each key where the next phase will cut it. Twins: shuffle.capnp.
#pragma once

#include "jobs/shuffle/shuffle.h"

namespace sidekey {

// Some consecutive tasks of the map phase.
struct MapSpan {
  uint32_t first = 0;
  uint32_t count = 0;

  bool operator==(const MapSpan&) const = default;
};

// A merge task's params.
struct MergeTask {
  Share share;
  MapSpan maps;  // Whose entries its group has.
  // Where the phase's params have the next phase's cuts within its range, as sized keys. Many tasks
  // share the same ones.
  uint64_t cuts_start = 0;
  uint64_t cuts_bytes = 0;
};

// A merge phase's params start with these bytes, and the cuts follow.
struct MergeBasis {
  // Of what the map phase had found. One of its tasks may run again, and find other rows.
  uint64_t map_checksum = 0;
  uint64_t slots = 0;  // The later phases are planned for as many, so that they cut at the marks.
};

}  // namespace sidekey
