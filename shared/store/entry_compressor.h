#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sidekey {

// Where an entry of an SST block starts, and where the 8 bytes lie that end every key alike.
struct EntryPlaces {
  uint32_t start;
  uint32_t ending;
};

// Compresses the blocks of one SST file of entries into LZ4's format.
//
// LZ4 itself looks for a repeat at nearly every byte. Most repeats in a block of short entries lie
// at two known places in each, and looking only there is three times as fast. Now and then a block
// is compressed both ways, and if LZ4 saves much more, as on long values, it gets the next blocks.
class EntryCompressor {
 public:
  static size_t room_for(size_t block_bytes);

  // Returns the end of what it wrote. REQUIRES: `out` has room_for() the block.
  char* compress(std::string_view block, std::span<const EntryPlaces> entries, char* out);

 private:
  uint64_t blocks_ = 0;
  bool looks_everywhere_ = false;
};

// LZ4's own way. REQUIRES: `out` has EntryCompressor::room_for() the block.
char* compress_with_lz4(std::string_view block, char* out);

}  // namespace sidekey
