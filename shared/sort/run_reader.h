#pragma once

#include "shared/codec/common_prefix.h"
#include "shared/sort/run_index.h"
#include "shared/store/store.h"

namespace sidekey {

// Reads the entries of one range from a slice of a run. Every failure names the run, so that the
// task that wrote it is run again. It holds no file open between fetches.
class RunReader {
 public:
  // It fetches `window_bytes` at a time, or a block if that is more.
  RunReader(Store& store, RunSlice slice, KeyRange range, size_t window_bytes);

  // The first fetch, for a caller that makes those of many readers at once. Calling this is
  // optional, but the read must then be done before first().
  PartRead first_fetch() { return plan_fetch(0); }

  // Returns whether there was another entry.
  bool first();
  bool next() {
    if (in_.empty()) [[unlikely]]
      return next_block();
    try {
      shared_ = in_.varint();
      const size_t unshared = in_.varint();
      const size_t value_size = in_.varint();
      const std::string_view rest = in_.take(unshared);
      value_ = in_.take(value_size);
      if (shared_ > key_size_ || shared_ + unshared + padding_bytes > key_.size()) [[unlikely]]
        grow_key(unshared);
      key_size_ = shared_ + unshared;
      first_unshared_ = rest.empty() ? 0 : static_cast<uint8_t>(rest[0]) + 1;
      put_padded(key_.data() + shared_, rest);
    } catch (const Error& error) {
      fail_damaged(unfetched_.name, error.what());
    }
    return shared_ >= bytes_before_end_ || is_before_end();
  }

  // Both are padded (bytes.h).
  [[nodiscard]] std::string_view key() const { return {key_.data(), key_size_}; }
  [[nodiscard]] std::string_view value() const { return value_; }
  // What the key has in common with the one before it in the slice.
  [[nodiscard]] size_t shared() const { return shared_; }
  // One more than the key's byte after those; 0 if it has none. Reading that from key() would wait
  // for the copy.
  [[nodiscard]] uint32_t first_unshared() const { return first_unshared_; }

 private:
  PartRead plan_fetch(size_t needed);
  std::string_view peek(size_t size);
  void read_block();
  bool next_block();
  void grow_key(size_t unshared);
  bool is_before_end();

  Store& store_;
  RunSlice unfetched_;
  KeyRange range_;
  size_t window_bytes_;
  std::string window_;
  std::string_view unread_;  // Of the window.
  std::string expanded_;
  ByteReader in_;
  std::string key_;
  size_t key_size_ = 0;
  size_t shared_ = 0;
  uint32_t first_unshared_ = 0;
  std::string_view value_;
  // How much of the key shows that it comes before the range's end. A key that shares this much
  // with it needs no comparison.
  size_t bytes_before_end_ = 1;
};

}  // namespace sidekey
