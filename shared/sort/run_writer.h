#pragma once

#include "shared/codec/bytes.h"
#include "shared/sort/run_index.h"
#include "shared/store/data_file.h"

namespace sidekey {

enum class RunMarks : uint8_t { at_blocks, where_asked };

class RunWriter {
 public:
  RunWriter(Store& store, std::string name, RunMarks marks);

  // REQUIRES: keys ascend; `shared` is exactly what this key has in common with the one before; and
  // the key and the value are padded (bytes.h).
  void add(std::string_view key, size_t shared, std::string_view value) {
    const size_t room = (3 * varint_bytes_max) + key.size() + value.size() + padding_bytes;
    if (block_size_ + room > block_.size() || block_entries_ == 0) [[unlikely]] {
      start_block(key, shared, room);
      shared = 0;
    }
    char* const block = block_.data();
    char* out = put_varint(block + block_size_, shared);
    out = put_varint(put_varint(out, key.size() - shared), value.size());
    out = put_padded(put_padded(out, {key.begin() + shared, key.end()}), value);
    block_size_ = out - block;
    ++block_entries_;
  }

  // REQUIRES: the entries so far have smaller keys than this, and no later one has.
  void mark(std::string_view key);

  WrittenRun finish();

 private:
  void start_block(std::string_view key, size_t shared, size_t room);
  void write_block();

  DataFileWriter file_;
  RunMarks marking_;
  WrittenRun run_;
  std::string block_;
  size_t block_size_ = 0;
  size_t block_entries_ = 0;
  uint64_t entries_ = 0;
  std::string pending_;  // Stored blocks, gathered into large writes.
};

// Longer marks would burden the master, and so are left out.
constexpr size_t run_mark_bytes_max = 512;

}  // namespace sidekey
