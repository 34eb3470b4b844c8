// A table index's entries are a global index's, with the number of their shard before the key.
#pragma once

#include <bit>
#include <string>

#include "shared/codec/bytes.h"
#include "shared/model/catalog.h"

namespace sidekey {

using Shard = uint16_t;

inline size_t shard_prefix_size(const IndexDef& index) {
  return index.kind == IndexKind::table ? sizeof(Shard) : 0;
}

inline void put_shard(char* out, Shard shard) {
  shard = std::byteswap(shard);
  std::memcpy(out, &shard, sizeof shard);
}

inline Shard shard_of_key(std::string_view key) {
  return std::byteswap(ByteReader(key).fixed<Shard>());
}

}  // namespace sidekey
