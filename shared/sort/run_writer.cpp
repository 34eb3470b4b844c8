#include "shared/sort/run_writer.h"

#include <lz4.h>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t run_block_bytes = 64 * kibibyte;
constexpr size_t run_write_bytes = 512 * kibibyte;
// Dropping shared prefixes leaves LZ4 little to find in entries shorter than this.
constexpr size_t compressible_entry_bytes = 48;

}  // namespace

RunWriter::RunWriter(Store& store, std::string name, RunMarks marks)
    : file_(store, std::move(name), Durability::scratch), marking_(marks) {}

void RunWriter::mark(std::string_view key) {
  write_block();
  run_.marks.push_back({.key = std::string(key), .offset = file_.size() + pending_.size()});
}

void RunWriter::start_block(std::string_view key, size_t shared, size_t room) {
  write_block();
  block_.resize(std::max(run_block_bytes, room));
  if (marking_ != RunMarks::at_blocks) return;
  // The shortest key that lies above the entry before, and not above this one.
  if (entries_ == 0)
    mark(key.substr(0, run_mark_bytes_max));
  else if (shared < std::min(key.size(), run_mark_bytes_max))
    mark(key.substr(0, shared + 1));
}

void RunWriter::write_block() {
  if (block_entries_ == 0) return;
  const size_t start = pending_.size();
  append_with(pending_, run_block_header_bytes + block_size_, [&](char* header) {
    char* const out = header + run_block_header_bytes;
    const auto size = static_cast<int>(block_size_);
    const int compressed = block_size_ / block_entries_ < compressible_entry_bytes
                               ? 0
                               : LZ4_compress_default(block_.data(), out, size, size - 1);
    if (compressed <= 0) put_bytes(out, {block_.data(), block_size_});
    const uint32_t stored = compressed > 0 ? compressed : size;
    put_fixed<uint32_t>(put_fixed(put_fixed(header, run_format_version), stored), size);
    return out + stored;
  });
  append_fixed(pending_, checksum(std::string_view(pending_).substr(start)));
  run_.block_bytes_max = std::max<uint64_t>(run_.block_bytes_max, block_size_);
  entries_ += block_entries_;
  block_size_ = block_entries_ = 0;
  if (pending_.size() < run_write_bytes) return;
  file_.append(pending_);
  pending_.clear();
}

WrittenRun RunWriter::finish() {
  write_block();
  file_.append(pending_);
  run_.file = file_.finish();
  run_.file.rows = entries_;
  return std::move(run_);
}

}  // namespace sidekey
