#pragma once

#include <filesystem>
#include <string>

#include "shared/base/descriptor.h"

namespace sidekey {

// How the processes on one data directory share its two roles. One is its holder: it has the log
// open, and is the coordinator, which the others reach through a socket beside the log. One runs
// its tasks. Each role is a file lock, so it is free again as soon as its process is gone.
class DirectoryLocks {
 public:
  // Creates the directory if need be.
  explicit DirectoryLocks(const std::filesystem::path& directory);
  DirectoryLocks(const DirectoryLocks&) = delete;
  DirectoryLocks& operator=(const DirectoryLocks&) = delete;
  ~DirectoryLocks();

  // Each takes its role if that is free, and returns whether this process has it.
  bool try_to_hold();
  bool try_to_run_tasks();

  // Short, however long the directory's own path is. Good only within this process.
  [[nodiscard]] std::string socket_path() const;

 private:
  std::filesystem::path log_;
  Descriptor folder_;
  Descriptor holder_lock_;
  Descriptor tasks_lock_;
  bool holds_ = false;
};

}  // namespace sidekey
