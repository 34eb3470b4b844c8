// A run is a scratch file of entries in key order. docs/formats.md has the layout.
//
// A run has no directory. Its writer tells the master where some of its keys lie, and the master
// tells each reader which bytes to fetch. So a reader asks the store for nothing but entries.
#pragma once

#include <span>

#include "shared/model/job.h"

namespace sidekey {

constexpr size_t run_key_bytes_max = 0xFFFF;
constexpr uint8_t run_format_version = 2;
// Before each block's entries: the version, their size as stored, and their size when expanded.
constexpr size_t run_block_header_bytes = sizeof(uint8_t) + (2 * sizeof(uint32_t));

// The entries before `offset` have smaller keys than `key`, and the others do not.
struct RunMark {
  std::string key;
  uint64_t offset = 0;
};

// What the master knows of a run beside its DataFile. Twin: jobs/shuffle/shuffle.capnp.
struct RunIndex {
  std::string marks;  // Ascending, each as a sized key and a varint offset.
  uint64_t block_bytes_max = 0;
};

struct WrittenRun {
  DataFile file;
  std::vector<RunMark> marks;
  uint64_t block_bytes_max = 0;

  // With every `step`th mark, and the last.
  [[nodiscard]] RunIndex index(size_t step = 1) const;
};

// The blocks that may hold keys of `range`. The slice has no bytes if there are none.
RunSlice slice_of(const DataFile& run, const RunIndex& index, const KeyRange& range);

}  // namespace sidekey
