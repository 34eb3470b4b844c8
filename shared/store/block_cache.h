#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

#include "shared/base/descriptor.h"
#include "shared/model/limits.h"

namespace sidekey {

// Holds blocks of remote files, within a fixed size. They lie in a file that has no name, in memory
// or on a disk, so nothing is left behind however the process ends. Thread-safe.
class BlockCache {
 public:
  static constexpr size_t block_bytes = 64 * kibibyte;

  // In memory unless a `directory` is given.
  explicit BlockCache(uint64_t bytes_max, const std::filesystem::path& directory = {});

  [[nodiscard]] uint64_t bytes_max() const { return slots_max_ * block_bytes; }
  [[nodiscard]] size_t memory_bytes() const { return on_disk_ ? 0 : bytes_max(); }

  // `file` must never stand for other bytes. REQUIRES: `bytes` are whole blocks from `offset` on,
  // but for the file's last.
  void add(const std::string& file, uint64_t offset, std::string_view bytes);
  // Copies up to the first block that is absent, and returns how many bytes that was.
  size_t read(const std::string& file, uint64_t offset, size_t size, char* out);
  [[nodiscard]] bool holds(const std::string& file, uint64_t offset);
  void forget(const std::string& file);

  // Files that are being read through side by side, and so share the room for reading ahead.
  std::atomic<size_t> streams = 0;

 private:
  using Places = std::map<std::pair<std::string, uint64_t>, size_t>;

  size_t take_slot();

  size_t slots_max_;
  bool on_disk_;
  Descriptor fd_;
  std::shared_mutex mutex_;
  Places places_;  // The slot of each file's block.
  std::vector<Places::iterator> slots_;
  std::vector<size_t> free_slots_;
  size_t oldest_slot_ = 0;
};

}  // namespace sidekey
