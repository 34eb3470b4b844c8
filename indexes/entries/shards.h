// Where an index has shards, each entry has the number of its shard before its key.
#pragma once

#include <array>
#include <bit>
#include <string>

#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/model/catalog.h"
#include "shared/model/key_codec.h"

namespace sidekey {

using Shard = uint16_t;

inline size_t shard_prefix_size(const IndexDef& index) {
  return index.layout.shards > 0 ? sizeof(Shard) : 0;
}

inline void put_shard(char* out, Shard shard) {
  shard = std::byteswap(shard);
  std::memcpy(out, &shard, sizeof shard);
}

inline std::string shard_start(Shard shard) {
  std::string key(sizeof shard, '\0');
  put_shard(key.data(), shard);
  return key;
}

inline Shard shard_of_key(std::string_view key) {
  return std::byteswap(ByteReader(key).fixed<Shard>());
}

// Equal values, such as 0.0 and -0.0, share a shard.
inline Shard shard_of_cell(const TableLayout& layout, Type type, Cell cell) {
  if (!cell.present) return 0;
  if (form_of(type) == Form::bytes) return checksum(compared_bytes(type, cell)) % layout.shards;
  std::array<char, key_cell_bytes_max({})> bytes{};
  return checksum({bytes.data(), put_key_cell(bytes.data(), type, cell)}) % layout.shards;
}

}  // namespace sidekey
