// Apart from the other checksums, so that only here xxHash is compiled in: a call into the library
// would cost as much as hashing a short entry.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "shared/codec/checksum.h"

namespace sidekey {

[[gnu::flatten]] uint64_t entry_checksum(std::string_view key, std::string_view value) {
  const uint64_t of_key = XXH3_64bits(key.data(), key.size());
  return value.empty() ? of_key : XXH3_64bits_withSeed(value.data(), value.size(), of_key);
}

[[gnu::flatten]] uint64_t checksum_of_entries(std::span<const KeyValue> entries) {
  uint64_t sum = 0;
  for (const auto& [key, value] : entries) sum += entry_checksum(key, value);
  return sum;
}

}  // namespace sidekey
