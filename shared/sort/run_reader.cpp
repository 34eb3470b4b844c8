#include "shared/sort/run_reader.h"

#include <lz4.h>

#include "shared/codec/checksum.h"

namespace sidekey {
namespace {

constexpr size_t lz4_ratio_max = 255;

// Unlike resize(), it does not fill what it adds.
void make_padded_room(std::string& buffer, size_t size) {
  if (buffer.size() < size + padding_bytes)
    buffer.resize_and_overwrite(size + padding_bytes, [](char*, size_t room) { return room; });
}

}  // namespace

RunReader::RunReader(Store& store, RunSlice slice, KeyRange range, size_t window_bytes)
    : store_(store),
      unfetched_(std::move(slice)),
      range_(std::move(range)),
      window_bytes_(window_bytes) {}

// Moves what is unread to the window's start, and counts the fetch after it as done.
PartRead RunReader::plan_fetch(size_t needed) {
  const size_t kept = unread_.size();
  if (kept > 0) std::memmove(window_.data(), unread_.data(), kept);
  const size_t size = std::min<uint64_t>(unfetched_.bytes, std::max(window_bytes_, needed) - kept);
  make_padded_room(window_, kept + size);
  unread_ = {window_.data(), kept + size};
  const PartRead fetch{.name = unfetched_.name,
                       .offset = unfetched_.offset,
                       .size = size,
                       .out = window_.data() + kept};
  unfetched_.offset += size;
  unfetched_.bytes -= size;
  return fetch;
}

std::string_view RunReader::peek(size_t size) {
  if (size > unread_.size() + unfetched_.bytes)
    fail_damaged(unfetched_.name, "a block has an impossible size");
  if (size > unread_.size()) store_.read_parts({plan_fetch(size)});
  return unread_.substr(0, size);
}

void RunReader::read_block() {
  const std::string& name = unfetched_.name;
  ByteReader header(peek(run_block_header_bytes));
  const auto version = header.fixed<uint8_t>();
  const size_t stored_size = header.fixed<uint32_t>();
  const size_t size = header.fixed<uint32_t>();
  const std::string_view sealed = peek(run_block_header_bytes + stored_size + sizeof(uint64_t));
  unread_.remove_prefix(sealed.size());
  std::string_view bytes = unseal(sealed, name).substr(run_block_header_bytes);
  require_format("run " + name, version, run_format_version);
  if (size == 0 || size / lz4_ratio_max > stored_size)
    fail_damaged(name, "a block has an impossible size");
  if (stored_size != size) {
    make_padded_room(expanded_, size);
    if (LZ4_decompress_safe(bytes.begin(), expanded_.data(), static_cast<int>(stored_size),
                            static_cast<int>(size)) != static_cast<int>(size))
      fail_damaged(name, "a block does not decompress");
    bytes = {expanded_.data(), size};
  }
  in_ = ByteReader(bytes);
}

bool RunReader::next_block() {
  if (unread_.empty() && unfetched_.bytes == 0) return false;
  read_block();
  // A block's first key is stored whole, so that a slice can start there.
  const std::string before(key());
  const bool is_in_range = next();
  shared_ = common_prefix(before, key());
  first_unshared_ = shared_ < key_size_ ? static_cast<uint8_t>(key_[shared_]) + 1 : 0;
  return is_in_range;
}

bool RunReader::first() {
  while (next())
    if (key() >= range_.start) return true;
  return false;
}

void RunReader::grow_key(size_t unshared) {
  if (shared_ > key_size_ || shared_ + unshared > run_key_bytes_max)
    fail(ErrorKind::corrupt, "a key has an impossible size");
  key_.resize(shared_ + unshared + padding_bytes);
}

bool RunReader::is_before_end() {
  bytes_before_end_ = range_.end.empty() ? 0 : common_prefix(key(), range_.end) + 1;
  return !range_.ends_before(key());
}

}  // namespace sidekey
