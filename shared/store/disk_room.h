// Keeps a little of a disk for the log and its snapshots. Without them a full disk could never be
// emptied, since a drop must be logged, and be in a snapshot, before any file goes.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sidekey {

// Whether writing `bytes` at `path` would leave the room that data files must not take.
bool has_room_for(const std::filesystem::path& path, uint64_t bytes);

// Writes and removes a file of that size, so that a quota counts as well as the free space.
bool can_write(const std::filesystem::path& directory, uint64_t bytes);

// Blocks that are held against other programs' filling the disk. Its file has length zero.
class Reserve {
 public:
  explicit Reserve(std::filesystem::path file) : file_(std::move(file)) {}

  // Does nothing while the disk is nearly full, or where a file system cannot hold blocks.
  void refill();
  // Returns whether there was any to give up.
  bool release();

 private:
  std::filesystem::path file_;
};

}  // namespace sidekey
