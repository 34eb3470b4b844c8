// Writes RocksDB's block-based table, as docs/formats.md describes it, for RocksDB to read.
//
// RocksDB's own SstFileWriter spends several times as long on each entry, in hooks for filters,
// collectors and flush policies that these files do not have.
#pragma once

#include "shared/codec/common_prefix.h"
#include "shared/store/data_file.h"
#include "shared/store/entry_compressor.h"

namespace sidekey {

enum class SstLayout : uint8_t {
  entries,  // Many small entries share a block.
  pages,    // Each entry has a block, so that reading one column touches no other.
};

// Before compression. Reading any entry takes its whole block.
constexpr size_t entry_block_bytes = size_t{16} << 10;

// The entries of one block. Each leaves out what its key shares with the one before, except at a
// restart, which is where a reader's binary search can land.
class SstBlock {
 public:
  explicit SstBlock(uint32_t restart_interval) : restart_interval_(restart_interval) {}

  // The stored key is `key` and then `ending`. `put` copies the key and the value.
  template <auto put = put_bytes>
  [[gnu::always_inline]] void add(std::string_view key, size_t shared, std::string_view ending,
                                  std::string_view value) {
    const size_t room =
        (3 * varint_bytes_max) + key.size() + ending.size() + value.size() + padding_bytes;
    if (size_ + room > bytes_.size()) [[unlikely]]
      bytes_.resize(std::max(size_ + room, 2 * bytes_.size()));
    if (until_restart_ == 0) {
      append_fixed<uint32_t>(restarts_, size_);
      until_restart_ = restart_interval_;
      shared = 0;
    }
    --until_restart_;
    key.remove_prefix(shared);
    char* const bytes = bytes_.data();
    char* out = put_varint(bytes + size_, shared);
    out = put(put_varint(put_varint(out, key.size() + ending.size()), value.size()), key);
    places_.push_back(
        {.start = static_cast<uint32_t>(size_), .ending = static_cast<uint32_t>(out - bytes)});
    size_ = put(put_bytes(out, ending), value) - bytes;
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<const EntryPlaces> places() const { return places_; }
  // The block's bytes, which are valid until it is cleared.
  std::string_view finish();
  void clear();

 private:
  uint32_t restart_interval_;
  uint32_t until_restart_ = 0;
  std::string bytes_;
  size_t size_ = 0;
  std::string restarts_;
  std::vector<EntryPlaces> places_;
};

class SstWriter {
 public:
  SstWriter(FileSink& store, const std::string& name, SstLayout layout);

  // Both throw unless keys ascend.
  void add(std::string_view key, std::string_view value);
  // Faster for short entries. REQUIRES: they are padded (bytes.h).
  void add_padded(std::span<const KeyValue> entries);

  // Makes the file durable. REQUIRES: at least one entry.
  DataFile finish();

 private:
  // What RocksDB keeps after each key: the kind of entry, and a sequence number of 7 bytes.
  static constexpr std::string_view put_at_sequence_zero{"\1\0\0\0\0\0\0\0", 8};

  enum class Compression : uint8_t { none = 0, lz4 = 4 };

  [[nodiscard]] std::string_view last_key() const { return {last_key_.data(), last_key_size_}; }
  [[nodiscard]] uint64_t size() const { return file_.size() + pending_.size(); }
  template <auto put>
  void add_after(std::string_view last, size_t shared, KeyValue entry);
  void keep_as_last(std::string_view key);
  void write_data_block(std::string_view index_key);
  // These return the block's handle: where it starts, and its size.
  std::string write_block(SstBlock& block, Compression compression);
  std::string write_properties(uint64_t data_bytes);

  DataFileWriter file_;
  size_t block_bytes_;
  SstBlock data_;
  SstBlock index_;
  EntryCompressor compressor_;
  std::string pending_;  // Stored blocks, gathered into large writes.
  std::string first_key_;
  std::string last_key_;
  size_t last_key_size_ = 0;
  uint64_t entries_ = 0;
  uint64_t data_blocks_ = 0;
  uint64_t key_bytes_ = 0;
  uint64_t value_bytes_ = 0;
};

}  // namespace sidekey
