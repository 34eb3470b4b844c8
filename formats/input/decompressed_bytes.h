// Decompresses metadata that is already in memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sidekey {

enum class Packing : uint8_t { deflate, gzip, snappy, zstd };

// Refuses bytes that are damaged or cut short, or that hold more than metadata_bytes_max. It passes
// over what follows the end of the stream, where some writers leave part of a checksum.
std::string decompressed_bytes(Packing packing, std::string_view bytes);

}  // namespace sidekey
