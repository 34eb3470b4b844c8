// A run is a scratch file of entries in key order. docs/formats.md has the layout.
#pragma once

#include <vector>

#include "shared/codec/common_prefix.h"
#include "shared/store/data_file.h"

namespace sidekey {

constexpr size_t run_key_bytes_max = 0xFFFF;

class RunWriter {
 public:
  RunWriter(Store& store, std::string name);

  // REQUIRES: keys ascend. `shared` is exactly what this key has in common with the one before.
  void add(std::string_view key, size_t shared, std::string_view value) {
    const size_t room = (3 * varint_bytes_max) + key.size() + value.size();
    if (block_size_ + room > block_.size() || block_entries_ == 0) [[unlikely]]
      start_block(key, room);
    char* out = put_varint(block_.data() + block_size_, shared);
    out = put_varint(put_varint(out, key.size() - shared), value.size());
    out = put_bytes(put_bytes(out, key.substr(shared)), value);
    block_size_ = out - block_.data();
    ++block_entries_;
  }

  DataFile finish();

 private:
  void start_block(std::string_view first_key, size_t room);
  void write_block();

  DataFileWriter file_;
  std::string block_;
  size_t block_size_ = 0;
  size_t block_entries_ = 0;
  uint64_t entries_ = 0;
  std::string pending_;  // Stored blocks, gathered into large writes.
  std::string directory_;
};

// Reads the entries of one range. Every failure names the run, so that its map task is run again.
class RunReader {
 public:
  RunReader(Store& store, const DataFile& run, KeyRange range);

  // What it will hold in memory at most; 0 if it has nothing of the range.
  [[nodiscard]] size_t memory_bytes() const;

  // Returns whether there was another entry.
  bool first();
  bool next() {
    if (in_.empty() && !read_block()) return false;
    try {
      shared_ = in_.varint();
      const size_t unshared = in_.varint();
      const size_t value_size = in_.varint();
      key_size_ = shared_ + unshared;
      if (std::max(shared_, key_size_) > key_.size()) [[unlikely]]
        grow_key();
      put_bytes(key_.data() + shared_, in_.take(unshared));
      value_ = in_.take(value_size);
    } catch (const Error& error) {
      fail_damaged(name_, error.what());
    }
    // Only the last block can hold keys past the range.
    return next_block_ < blocks_.size() || !range_.ends_before(key());
  }

  [[nodiscard]] std::string_view key() const { return {key_.data(), key_size_}; }
  [[nodiscard]] std::string_view value() const { return value_; }
  // What the key has in common with the one before it in the run.
  [[nodiscard]] size_t shared() const { return shared_; }

 private:
  struct Block {
    uint64_t offset;
    size_t stored_size;
    size_t size;
  };

  void read_directory();
  void list_blocks(ByteReader in, uint64_t end);
  bool read_block();
  void grow_key();

  std::string name_;
  std::unique_ptr<ReadableFile> file_;
  KeyRange range_;
  std::vector<Block> blocks_;  // Those that may hold keys of the range.
  size_t next_block_ = 0;
  std::string stored_;
  std::string expanded_;
  ByteReader in_;
  std::string key_;
  size_t key_size_ = 0;
  size_t shared_ = 0;
  std::string_view value_;
};

}  // namespace sidekey
