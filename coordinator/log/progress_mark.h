#pragma once

#include <cstdint>
#include <filesystem>

#include "shared/base/descriptor.h"

namespace sidekey {

// How far a log had got, kept outside it. RocksDB cannot tell a damaged length, or a lost file,
// from a write that was cut short; this can.
//
// It is set after the slot is durable and is never synced itself, so it may lag and never leads.
class ProgressMark {
 public:
  explicit ProgressMark(const std::filesystem::path& file);

  // 0 if none was set, or it is torn.
  [[nodiscard]] uint64_t slot() const;
  void set(uint64_t slot);

 private:
  Descriptor file_;
};

}  // namespace sidekey
