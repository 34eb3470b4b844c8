#include "shared/store/entry_compressor.h"

#include <lz4.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "shared/codec/bytes.h"

namespace sidekey {
namespace {

constexpr uint64_t blocks_between_trials = 64;
// What LZ4 must save beyond the quick way, in percent, to be worth its time.
constexpr ptrdiff_t saving_percent_min = 20;

constexpr size_t ending_bytes = 8;
constexpr size_t repeat_bytes_min = 4;
// A repeat reaches at most 8 bytes past an ending, and LZ4 wants a block's last 12 left alone.
constexpr size_t margin_bytes = ending_bytes + 8 + 12;
// From an entry's start: past its three lengths, and the byte in which its key first differs.
constexpr size_t key_probe_offset = 4;

// Writes LZ4's sequences. Each is some bytes as they are, and then a repeat of earlier ones.
class SequenceWriter {
 public:
  SequenceWriter(const char* block, char* out) : block_(block), out_(out) {}

  // How much of the block has been written.
  [[nodiscard]] size_t done() const { return done_; }

  // The `size` bytes at `here` equal those at `earlier`. Up to 8 more on each side are taken along
  // if they are equal too.
  void repeat(size_t here, size_t earlier, size_t size) {
    const auto difference = [&](ptrdiff_t shift) {
      return load<uint64_t>(block_ + here + shift) ^ load<uint64_t>(block_ + earlier + shift);
    };
    const size_t start = std::max<size_t>(done_, here - (std::countl_zero(difference(-8)) / 8));
    const size_t end =
        here + size + (std::countr_zero(difference(static_cast<ptrdiff_t>(size))) / 8);
    if (end < start + repeat_bytes_min) return;
    const size_t extra = end - start - repeat_bytes_min;
    put_token(start - done_, extra);
    out_ = put_padded(out_, {block_ + done_, block_ + start});
    out_ = put_fixed<uint16_t>(out_, here - earlier);
    put_rest_of_length(extra);
    done_ = end;
  }

  char* finish(size_t block_size) {
    put_token(block_size - done_, 0);
    return put_bytes(out_, {block_ + done_, block_ + block_size});
  }

 private:
  static constexpr size_t token_length_max = 15;

  void put_token(size_t plain_bytes, size_t extra_repeated) {
    *out_++ = static_cast<char>((std::min(plain_bytes, token_length_max) << 4) |
                                std::min(extra_repeated, token_length_max));
    put_rest_of_length(plain_bytes);
  }

  void put_rest_of_length(size_t length) {
    if (length < token_length_max) return;
    for (length -= token_length_max; length >= 0xFF; length -= 0xFF) *out_++ = '\xFF';
    *out_++ = static_cast<char>(length);
  }

  const char* block_;
  char* out_;
  size_t done_ = 0;
};

// The last place at which each of some 4-byte words was seen, or another with the same hash.
class LastPlaces {
 public:
  explicit LastPlaces(size_t first) { places_.fill(first); }

  size_t exchange(uint32_t word, size_t place) {
    constexpr uint32_t golden_ratio = 2'654'435'761;
    return std::exchange(places_[(word * golden_ratio) >> (32 - hash_bits)], place);
  }

 private:
  static constexpr unsigned hash_bits = 12;
  std::array<uint16_t, size_t{1} << hash_bits> places_;
};

// REQUIRES: the block has two entries or more, and its places fit 16 bits.
[[gnu::flatten]] char* compress_at_places(std::string_view block,
                                          std::span<const EntryPlaces> entries, char* out) {
  const char* const bytes = block.begin();
  SequenceWriter sequences(bytes, out);
  // Only from the second entry on are there 8 bytes before a place to compare.
  LastPlaces keys(entries[1].start);
  LastPlaces endings(entries[1].ending);
  for (const auto [start, ending] : entries.subspan(2)) {
    if (ending + margin_bytes > block.size()) break;
    const size_t probe = std::max<size_t>(start + key_probe_offset, sequences.done());
    if (probe + repeat_bytes_min <= ending) {
      const auto word = load<uint32_t>(bytes + probe);
      if (const size_t earlier = keys.exchange(word, probe);
          load<uint32_t>(bytes + earlier) == word)
        sequences.repeat(probe, earlier, repeat_bytes_min);
    }
    // Any earlier ending will do, and one with the same neighbours gives a longer repeat.
    const uint32_t neighbours = (static_cast<uint8_t>(bytes[ending + ending_bytes]) << 8) |
                                static_cast<uint8_t>(bytes[ending - 1]);
    sequences.repeat(ending, endings.exchange(neighbours, ending), ending_bytes);
  }
  return sequences.finish(block.size());
}

}  // namespace

size_t EntryCompressor::room_for(size_t block_bytes) {
  return LZ4_COMPRESSBOUND(block_bytes) + padding_bytes;
}

char* compress_with_lz4(std::string_view block, char* out) {
  const auto size = static_cast<int>(block.size());
  return out + LZ4_compress_default(block.begin(), out, size, LZ4_COMPRESSBOUND(size));
}

char* EntryCompressor::compress(std::string_view block, std::span<const EntryPlaces> entries,
                                char* out) {
  if (entries.size() < 2 || block.size() > std::numeric_limits<uint16_t>::max())
    return compress_with_lz4(block, out);
  if (blocks_++ % blocks_between_trials != 0)
    return looks_everywhere_ ? compress_with_lz4(block, out)
                             : compress_at_places(block, entries, out);
  const ptrdiff_t quick_size = compress_at_places(block, entries, out) - out;
  char* const end = compress_with_lz4(block, out);
  looks_everywhere_ = 100 * (end - out) <= (100 - saving_percent_min) * quick_size;
  return end;
}

}  // namespace sidekey
