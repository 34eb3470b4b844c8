// Cells inside row keys and index keys, where byte order must equal value order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shared/codec/ordered.h"
#include "shared/model/catalog.h"
#include "shared/model/value.h"

namespace sidekey {

constexpr size_t key_cell_bytes_max(Cell cell) {
  return ordered_word_bytes_max + ordered_bytes_max(cell.bytes.size());
}

// -0.0 is written as 0.0, which it equals. REQUIRES: a present cell, and key_cell_bytes_max of
// room.
inline char* put_key_cell(char* out, Type type, Cell cell) {
  if (form_of(type) == Form::bytes) return put_ordered_bytes(out, cell.bytes);
  return put_ordered_word(out,
                          cell.word == negative_zero_word && is_floating(type) ? 0 : cell.word);
}

inline void append_key_cell(std::string& out, Type type, Cell cell) {
  append_with(out, key_cell_bytes_max(cell),
              [&](char* at) { return put_key_cell(at, type, cell); });
}

inline Cell read_key_cell(ByteReader& in, Type type, std::string& scratch) {
  if (form_of(type) == Form::bytes) return Cell::of(read_ordered_bytes(in, scratch));
  return Cell::of(read_ordered_word(in));
}

// A row key joins its columns' cells. Text at its end stays as it is, so that a key of one STRING
// is those very bytes, as in HBase. A numbered row's key is one LONG.
void append_row_key_cell(std::string& out, Type type, Cell cell, bool last);

// The key's values with commas between them; a comma or backslash inside one gets a backslash.
std::string format_row_key(const std::vector<ColumnDef>& key_columns, std::string_view row_key);

// The values in such a text, for a key of `count` columns.
std::vector<std::string> split_row_key(std::string_view text, size_t count);

enum class KeyExtent : uint8_t { whole, start };

// The key, or the start of one, that format_row_key prints as `text`. Refuses any other text.
std::string parse_row_key(const std::vector<ColumnDef>& key_columns, std::string_view text,
                          KeyExtent extent);

}  // namespace sidekey
