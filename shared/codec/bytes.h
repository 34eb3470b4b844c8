// Little-endian integers and varints, as stored formats use them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "shared/base/error.h"

namespace sidekey {

static_assert(std::endian::native == std::endian::little, "stored integers are copied as they lie");

constexpr size_t varint_bytes_max = 10;

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void append_fixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// The put_ functions write to room that the caller has reserved, and return the new end.
inline char* put_varint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline char* put_bytes(char* out, std::string_view bytes) {
  if (!bytes.empty()) std::memcpy(out, bytes.data(), bytes.size());
  return out + bytes.size();
}

template <class T>
char* put_fixed(char* out, T value) {
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

// Bytes are "padded" if this many more may be read after them, and room if that many may be
// written.
constexpr size_t padding_bytes = 16;

// For the few bytes of a key, a call to memcpy takes longer than the copy.
// REQUIRES: both the bytes and the room are padded.
inline char* put_padded(char* out, std::string_view bytes) {
  std::memcpy(out, bytes.begin(), padding_bytes);
  for (size_t done = padding_bytes; done < bytes.size(); done += padding_bytes)
    std::memcpy(out + done, bytes.begin() + done, padding_bytes);
  return out + bytes.size();
}

// Lets `put` write at most `room` bytes at the end of `out`.
template <class Put>
void append_with(std::string& out, size_t room, Put put) {
  const size_t size = out.size();
  out.resize_and_overwrite(size + room,
                           [&](char* data, size_t) { return put(data + size) - data; });
}

inline void append_varint(std::string& out, uint64_t value) {
  append_with(out, varint_bytes_max, [&](char* at) { return put_varint(at, value); });
}

inline void append_sized(std::string& out, std::string_view bytes) {
  append_varint(out, bytes.size());
  out += bytes;
}

// Reads stored bytes, and throws instead of passing their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(size_t size) {
    if (size > rest_.size()) fail_short();
    const std::string_view taken(rest_.begin(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T fixed() {
    return load<T>(take(sizeof(T)).begin());
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed<uint8_t>();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    fail_short();
  }

  std::string_view sized() { return take(varint()); }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void fail_short() {
    throw Error(ErrorKind::corrupt, "a stored value ends early");
  }

  std::string_view rest_;
};

}  // namespace sidekey
