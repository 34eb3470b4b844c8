#include "shared/sort/run.h"

#include <lz4.h>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr uint8_t run_format_version = 1;
constexpr size_t block_bytes = 64 * kibibyte;
constexpr size_t lz4_ratio_max = 255;
constexpr size_t write_bytes = 512 * kibibyte;
// Dropping shared prefixes leaves LZ4 little to find in entries shorter than this.
constexpr size_t compressible_entry_bytes = 48;

}  // namespace

RunWriter::RunWriter(Store& store, std::string name)
    : file_(store, std::move(name), Durability::scratch) {
  append_fixed(directory_, run_format_version);
}

void RunWriter::start_block(std::string_view first_key, size_t room) {
  write_block();
  block_.resize(std::max(block_bytes, room));
  append_sized(directory_, first_key);
}

void RunWriter::write_block() {
  if (block_entries_ == 0) return;
  const size_t start = pending_.size();
  append_with(pending_, block_size_, [&](char* out) {
    const auto size = static_cast<int>(block_size_);
    const int compressed = block_size_ / block_entries_ < compressible_entry_bytes
                               ? 0
                               : LZ4_compress_default(block_.data(), out, size, size - 1);
    return compressed > 0 ? out + compressed : put_bytes(out, {block_.data(), block_size_});
  });
  append_fixed(pending_, checksum(std::string_view(pending_).substr(start)));
  append_varint(directory_, pending_.size() - start);
  append_varint(directory_, block_size_);
  entries_ += block_entries_;
  block_size_ = block_entries_ = 0;
  if (pending_.size() < write_bytes) return;
  file_.append(pending_);
  pending_.clear();
}

DataFile RunWriter::finish() {
  write_block();
  seal(directory_);
  pending_ += directory_;
  append_fixed<uint64_t>(pending_, directory_.size());
  file_.append(pending_);
  DataFile run = file_.finish();
  run.rows = entries_;
  return run;
}

RunReader::RunReader(Store& store, const DataFile& run, KeyRange range)
    : name_(run.name), file_(open_data_file(store, run)), range_(std::move(range)) {
  read_directory();
  if (blocks_.empty()) return;
  const uint64_t start = blocks_.front().offset;
  file_->will_read(start, blocks_.back().offset + blocks_.back().stored_size - start);
}

void RunReader::read_directory() {
  const uint64_t end = file_->size() - sizeof(uint64_t);
  const auto size = load<uint64_t>(file_->read_string(end, sizeof(uint64_t)).data());
  if (size > end) fail_damaged(name_, "its directory has an impossible size");
  const std::string sealed = file_->read_string(end - size, size);
  const std::string_view directory = unseal(sealed, name_);
  if (directory.empty()) fail_damaged(name_, "its directory is empty");
  require_format("run " + name_, static_cast<uint8_t>(directory[0]), run_format_version);
  try {
    list_blocks(ByteReader(directory.substr(1)), end - size);
  } catch (const Error& error) {
    fail_damaged(name_, error.what());
  }
}

void RunReader::list_blocks(ByteReader in, uint64_t end) {
  for (uint64_t offset = 0; !in.empty();) {
    const std::string_view first_key = in.sized();
    const Block block{.offset = offset, .stored_size = in.varint(), .size = in.varint()};
    if (block.stored_size > end - offset || block.size / lz4_ratio_max > block.stored_size)
      fail(ErrorKind::corrupt, "a block has an impossible size");
    if (range_.ends_before(first_key)) break;
    if (first_key <= range_.start) blocks_.clear();
    // A block's first entry leaves out what it shares with the block before; this supplies it.
    if (blocks_.empty()) key_ = first_key;
    blocks_.push_back(block);
    offset += block.stored_size;
  }
}

size_t RunReader::memory_bytes() const {
  size_t largest = 0;
  for (const Block& block : blocks_) largest = std::max(largest, block.stored_size + block.size);
  return largest + (blocks_.size() * sizeof(Block));
}

bool RunReader::first() {
  while (next())
    if (key() >= range_.start) return true;
  return false;
}

bool RunReader::read_block() {
  if (next_block_ == blocks_.size()) return false;
  const Block& block = blocks_[next_block_++];
  stored_.resize(block.stored_size);
  file_->read(block.offset, stored_.size(), stored_.data());
  std::string_view bytes = unseal(stored_, name_);
  if (bytes.size() != block.size) {
    expanded_.resize(block.size);
    const auto size = static_cast<int>(block.size);
    if (LZ4_decompress_safe(bytes.begin(), expanded_.data(), static_cast<int>(bytes.size()),
                            size) != size)
      fail_damaged(name_, "a block does not decompress");
    bytes = expanded_;
  }
  in_ = ByteReader(bytes);
  return true;
}

void RunReader::grow_key() {
  if (shared_ > key_.size() || key_size_ > run_key_bytes_max)
    fail(ErrorKind::corrupt, "a key has an impossible size");
  key_.resize(key_size_);
}

}  // namespace sidekey
