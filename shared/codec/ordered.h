// Encodings whose byte order is the order of the values. No encoded value is a prefix of another,
// so they can be joined into composite keys. docs/formats.md has the layout.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "shared/codec/bytes.h"

namespace sidekey {

constexpr size_t ordered_word_bytes_max = 9;

// Words in this range are their own tag byte. The 8 tags on either side say how many bytes follow.
constexpr int64_t inline_word_min = -16;
constexpr int64_t inline_word_max = 223;
constexpr unsigned inline_tag_min = 0x08;
constexpr unsigned inline_tag_max = 0xF7;

// REQUIRES: room for ordered_word_bytes_max, however short the result.
inline char* put_ordered_word(char* out, int64_t word) {
  if (word >= inline_word_min && word <= inline_word_max) {
    *out = static_cast<char>(word - inline_word_min + inline_tag_min);
    return out + 1;
  }
  const auto bits = static_cast<uint64_t>(word);
  const unsigned size = (std::bit_width(word < 0 ? ~bits : bits) + 7U) / 8;
  *out = static_cast<char>(word < 0 ? inline_tag_min - size : inline_tag_max + size);
  const uint64_t big_endian = std::byteswap(bits << (64 - (8 * size)));
  std::memcpy(out + 1, &big_endian, sizeof big_endian);
  return out + 1 + size;
}

inline int64_t read_ordered_word(ByteReader& in) {
  const unsigned tag = in.fixed<uint8_t>();
  if (tag >= inline_tag_min && tag <= inline_tag_max)
    return static_cast<int64_t>(tag - inline_tag_min) + inline_word_min;
  const bool negative = tag < inline_tag_min;
  uint64_t bits = negative ? ~uint64_t{0} : 0;
  for (const char byte : in.take(negative ? inline_tag_min - tag : tag - inline_tag_max))
    bits = (bits << 8) | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(bits);
}

constexpr size_t ordered_bytes_max(size_t size) { return (2 * size) + 1; }

// 0x00 ends the value, so the bytes 0x00 and 0x01 become 0x01 0x01 and 0x01 0x02.
inline char* put_escaped_bytes(char* out, std::string_view bytes) {
  // Text hardly ever has them, so eight bytes are tested at once for one below 2.
  constexpr uint64_t ones = 0x0101010101010101;
  const auto is_plain = [&](size_t at) {
    const auto word = load<uint64_t>(&bytes[at]);
    std::memcpy(out + at, &word, sizeof word);
    return ((word - (2 * ones)) & ~word & (ones << 7)) == 0;
  };
  if (bytes.size() >= sizeof ones) {
    const size_t last = bytes.size() - sizeof ones;
    bool plain = is_plain(last);
    for (size_t at = 0; at < last; at += sizeof ones) plain &= is_plain(at);
    if (plain) return out + bytes.size();
  }
  for (const char byte : bytes) {
    if (static_cast<uint8_t>(byte) <= 1) [[unlikely]] {
      *out++ = 1;
      *out++ = static_cast<char>(byte + 1);
    } else {
      *out++ = byte;
    }
  }
  return out;
}

inline char* put_ordered_bytes(char* out, std::string_view bytes) {
  out = put_escaped_bytes(out, bytes);
  *out = 0;
  return out + 1;
}

// The result lies in the input, or in `scratch` when it held an escape.
inline std::string_view read_ordered_bytes(ByteReader& in, std::string& scratch) {
  const std::string_view escaped = in.take(in.rest().find('\0'));
  in.take(1);
  if (!escaped.contains('\1')) return escaped;
  scratch.clear();
  for (ByteReader bytes(escaped); !bytes.empty();) {
    const char byte = bytes.fixed<char>();
    scratch += byte == 1 && !bytes.empty() ? static_cast<char>(bytes.fixed<char>() - 1) : byte;
  }
  return scratch;
}

}  // namespace sidekey
