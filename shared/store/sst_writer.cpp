#include "shared/store/sst_writer.h"

#include <limits>
#include <map>
#include <utility>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr uint32_t data_restart_interval = 16;
constexpr size_t write_bytes = mebibyte;

// The constants below come from RocksDB's file format. Releases from 6.27 on read this version with
// this checksum.
constexpr uint32_t format_version = 5;
constexpr char xxh3_checksum = 4;
constexpr uint32_t compression_checksum_prime = 0x6b9083d9;
constexpr size_t footer_handles_end = 41;
constexpr uint64_t table_magic = 0x88e241b785f4cff7;
constexpr uint32_t external_file_version = 2;
constexpr uint32_t binary_search_index = 0;
constexpr uint64_t any_column_family = std::numeric_limits<int32_t>::max();

std::string varint(uint64_t value) {
  std::string bytes;
  append_varint(bytes, value);
  return bytes;
}

template <class T>
std::string fixed(T value) {
  std::string bytes;
  append_fixed(bytes, value);
  return bytes;
}

}  // namespace

std::string_view SstBlock::finish() {
  append_fixed<uint32_t>(restarts_, restarts_.size() / sizeof(uint32_t));
  const size_t size = size_ + restarts_.size();
  bytes_.resize(std::max(bytes_.size(), size));
  put_bytes(bytes_.data() + size_, restarts_);
  return {bytes_.data(), size};
}

void SstBlock::clear() {
  restarts_.clear();
  places_.clear();
  size_ = until_restart_ = 0;
}

SstWriter::SstWriter(FileSink& store, const std::string& name, SstLayout layout)
    : file_(store, name, Durability::synced),
      block_bytes_(layout == SstLayout::pages ? 1 : entry_block_bytes),
      data_(data_restart_interval),
      index_(1) {}

template <auto put>
[[gnu::always_inline]] inline void SstWriter::add_after(std::string_view last, size_t shared,
                                                        KeyValue entry) {
  const auto [key, value] = entry;
  const bool ascends = shared < key.size() &&
                       (shared == last.size() ||
                        static_cast<uint8_t>(key[shared]) > static_cast<uint8_t>(last[shared]));
  if (entries_ == 0) [[unlikely]]
    first_key_ = key;
  else if (!ascends) [[unlikely]]
    fail(ErrorKind::corrupt, "the keys for an SST file do not ascend");
  // The index needs only a key that is at least the block's last, and less than the next.
  if (data_.size() >= block_bytes_) [[unlikely]]
    write_data_block(key.size() > shared + 1 ? key.substr(0, shared + 1) : last);
  data_.add<put>(key, shared, put_at_sequence_zero, value);
  ++entries_;
  key_bytes_ += key.size() + put_at_sequence_zero.size();
  value_bytes_ += value.size();
}

void SstWriter::keep_as_last(std::string_view key) {
  if (key.size() + padding_bytes > last_key_.size()) last_key_.resize(key.size() + padding_bytes);
  put_bytes(last_key_.data(), key);
  last_key_size_ = key.size();
}

void SstWriter::add(std::string_view key, std::string_view value) {
  add_after<put_bytes>(last_key(), common_prefix(last_key(), key), {.key = key, .value = value});
  keep_as_last(key);
}

void SstWriter::add_padded(std::span<const KeyValue> entries) {
  if (entries.empty()) return;
  std::string_view last = last_key();
  for (const KeyValue& entry : entries) {
    add_after<put_padded>(last, common_prefix_of_padded(last, entry.key), entry);
    last = entry.key;
  }
  keep_as_last(last);
}

void SstWriter::write_data_block(std::string_view index_key) {
  index_.add(index_key, 0, {}, write_block(data_, Compression::lz4));
  ++data_blocks_;
  if (pending_.size() < write_bytes) return;
  file_.append(pending_);
  pending_.clear();
}

std::string SstWriter::write_block(SstBlock& block, Compression compression) {
  const std::string_view bytes = block.finish();
  const uint64_t offset = size();
  const size_t start = pending_.size();
  const size_t room = varint_bytes_max + EntryCompressor::room_for(bytes.size());
  append_with(pending_, room, [&](char* out) {
    if (compression == Compression::lz4) {
      char* const after_size = put_varint(out, bytes.size());
      char* const end = &block == &data_ ? compressor_.compress(bytes, block.places(), after_size)
                                         : compress_with_lz4(bytes, after_size);
      // A smaller saving does not repay each reader's time.
      const size_t compressed = end - after_size;
      if (compressed > 0 && compressed < bytes.size() - (bytes.size() / 8)) return end;
    }
    compression = Compression::none;
    return put_bytes(out, bytes);
  });
  block.clear();
  const std::string_view stored = std::string_view(pending_).substr(start);
  const uint32_t sum = static_cast<uint32_t>(checksum(stored)) ^
                       (std::to_underlying(compression) * compression_checksum_prime);
  std::string handle = varint(offset) + varint(stored.size());
  append_fixed(pending_, compression);
  append_fixed(pending_, sum);
  return handle;
}

std::string SstWriter::write_properties(uint64_t data_bytes) {
  const std::map<std::string_view, std::string> properties{
      {"rocksdb.block.based.table.index.type", fixed(binary_search_index)},
      {"rocksdb.column.family.id", varint(any_column_family)},
      {"rocksdb.comparator", "leveldb.BytewiseComparator"},
      {"rocksdb.compression", "LZ4"},
      {"rocksdb.data.size", varint(data_bytes)},
      {"rocksdb.external_sst_file.global_seqno", fixed(uint64_t{0})},
      {"rocksdb.external_sst_file.version", fixed(external_file_version)},
      {"rocksdb.format.version", varint(format_version)},
      {"rocksdb.index.key.is.user.key", varint(1)},
      {"rocksdb.index.size", varint(size() - data_bytes)},
      {"rocksdb.key.largest.seqno", varint(0)},
      {"rocksdb.num.data.blocks", varint(data_blocks_)},
      {"rocksdb.num.entries", varint(entries_)},
      {"rocksdb.raw.key.size", varint(key_bytes_)},
      {"rocksdb.raw.value.size", varint(value_bytes_)},
      {"rocksdb.tail.start.offset", varint(data_bytes)},
  };
  SstBlock block(1);
  for (const auto& [name, value] : properties) block.add(name, 0, {}, value);
  return write_block(block, Compression::none);
}

DataFile SstWriter::finish() {
  invariant(entries_ > 0, "an SST file has an entry");
  write_data_block(last_key());
  const uint64_t data_bytes = size();
  const std::string index = write_block(index_, Compression::lz4);
  SstBlock meta_blocks(1);
  meta_blocks.add("rocksdb.properties", 0, {}, write_properties(data_bytes));

  std::string footer = xxh3_checksum + write_block(meta_blocks, Compression::none) + index;
  footer.resize(footer_handles_end);
  append_fixed(footer, format_version);
  append_fixed(footer, table_magic);
  file_.append(pending_ += footer);
  DataFile file = file_.finish();
  file.rows = entries_;
  file.first_key = first_key_;
  return file;
}

}  // namespace sidekey
