// Such a run is blocks with no headers, a directory, and the directory's size. The directory is a
// version byte, and each block's first key, stored size and plain size.
#include "shared/sort/format_1_run.h"

#include <lz4.h>

#include "shared/sort/run_writer.h"

namespace sidekey {
namespace {

struct OldBlock {
  std::string first_key;
  uint64_t offset;
  size_t stored_size;
  size_t size;
};

std::vector<OldBlock> old_blocks_in(const ReadableFile& file, const std::string& name,
                                    const KeyRange& range) {
  const uint64_t end = file.size() - sizeof(uint64_t);
  const auto size = load<uint64_t>(file.read_string(end, sizeof(uint64_t)).data());
  if (size > end) fail_damaged(name, "its directory has an impossible size");
  const std::string sealed = file.read_string(end - size, size);
  ByteReader directory(unseal(sealed, name));
  require_format("run " + name, directory.fixed<uint8_t>(), 1);
  std::vector<OldBlock> blocks;
  for (uint64_t offset = 0; !directory.empty(); offset += blocks.back().stored_size) {
    const std::string_view first_key = directory.sized();
    if (range.ends_before(first_key)) break;
    if (first_key <= range.start) blocks.clear();
    blocks.push_back({.first_key = std::string(first_key),
                      .offset = offset,
                      .stored_size = directory.varint(),
                      .size = directory.varint()});
  }
  return blocks;
}

// The result is padded, and the padding is not part of the entries.
std::string old_entries_of(const ReadableFile& file, const std::string& name,
                           const OldBlock& block) {
  const std::string sealed = file.read_string(block.offset, block.stored_size);
  const std::string_view stored = unseal(sealed, name);
  std::string entries(block.size + padding_bytes, '\0');
  const auto size = static_cast<int>(block.size);
  if (stored.size() == block.size)
    put_bytes(entries.data(), stored);
  else if (LZ4_decompress_safe(stored.begin(), entries.data(), static_cast<int>(stored.size()),
                               size) != size)
    fail_damaged(name, "a block does not decompress");
  return entries;
}

}  // namespace

RunSlice upgrade_run(const RunSlice& whole, const KeyRange& range, TaskContext& context) {
  const auto file = open_data_file(context.store(), {.name = whole.name, .bytes = whole.bytes});
  RunWriter copy(context.store(), context.new_file_name("run"), RunMarks::where_asked);
  for (const OldBlock& block : old_blocks_in(*file, whole.name, range)) {
    const std::string entries = old_entries_of(*file, whole.name, block);
    // A block's first entry leaves out what it shares with the block before.
    std::string key = block.first_key;
    for (ByteReader in(std::string_view(entries).substr(0, block.size)); !in.empty();) {
      const size_t shared = in.varint();
      const size_t unshared = in.varint();
      const size_t value_size = in.varint();
      key.resize(shared);
      key.append(in.take(unshared)).append(padding_bytes, '\0');
      copy.add(std::string_view(key).substr(0, shared + unshared), shared, in.take(value_size));
    }
    context.advance(0);
  }
  const WrittenRun run = copy.finish();
  return slice_of(run.file, run.index(), {});
}

}  // namespace sidekey
