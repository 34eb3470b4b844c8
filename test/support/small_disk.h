#pragma once

#include <cstdint>
#include <string>

#include "cli/drill/temporary_directory.h"

namespace sidekey::test {

// A real file system that can run out of room: a tmpfs that only this process and its children
// see. Skips the test where mounting is not allowed.
class SmallDisk {
 public:
  explicit SmallDisk(uint64_t bytes);
  ~SmallDisk();

  std::string operator/(const std::string& name) const { return root_ + "/" + name; }
  [[nodiscard]] uint64_t free_bytes() const;
  // As another program would.
  void fill(uint64_t bytes_left = 0) const;
  void empty() const;

 private:
  TemporaryDirectory directory_;
  std::string root_ = directory_ / "disk";
};

}  // namespace sidekey::test
