// A cell as MINMAX, BITMAP and BTREE keep it: a mark, and then a word's 8 bytes or the start of a
// text. The order of keys is that of the values, though long texts may share a key.
#pragma once

#include <bit>

#include "shared/codec/bytes.h"
#include "shared/expression/value_set.h"

namespace sidekey {

constexpr size_t value_key_text_max = 128;

inline uint64_t unsigned_in_order(int64_t word) {
  return static_cast<uint64_t>(word) ^ (uint64_t{1} << 63);
}

inline void append_value_key(std::string& out, Form form, Cell cell) {
  out += cell.present ? '\1' : '\0';
  if (cell.present && form == Form::word)
    append_fixed(out, std::byteswap(unsigned_in_order(cell.word)));
  out += cell.bytes.substr(0, value_key_text_max);
}

// Ascending ranges that hold the key of each of the values. Their ends are never empty.
std::vector<KeyRange> value_key_ranges(Form form, const ValueSet& values);

// What a part's keys start with: the number of a zone, or of a block.
inline std::string numbered_key(uint32_t number) {
  std::string key;
  append_fixed(key, std::byteswap(number));
  return key;
}

}  // namespace sidekey
