// How an attached table's rows are keyed.
//
// Users see a row's path and its number in that file, from 1. Indexes and jobs use its place
// instead, which is far shorter: the file's position in some listing, and the row's from 0.
#pragma once

#include <string>

#include "shared/codec/ordered.h"
#include "shared/model/catalog.h"

namespace sidekey {

struct RowPlace {
  uint32_t file = 0;
  uint64_t row = 0;

  [[nodiscard]] std::string key() const {
    std::string bytes;
    append_with(bytes, 2 * ordered_word_bytes_max, [&](char* at) {
      return put_ordered_word(put_ordered_word(at, file), static_cast<int64_t>(row));
    });
    return bytes;
  }

  // The empty key is the first place.
  static RowPlace of(std::string_view key) {
    if (key.empty()) return {};
    ByteReader in(key);
    const auto file = static_cast<uint32_t>(read_ordered_word(in));
    return {.file = file, .row = static_cast<uint64_t>(read_ordered_word(in))};
  }
};

// The `key` of an attached table's Schema.
inline std::vector<ColumnDef> attached_row_key() {
  return {{.name = "cf:_path"}, {.name = "cf:_number", .type = {.kind = TypeKind::int64}}};
}

inline void append_attached_row_key(std::string& out, std::string_view path, uint64_t row) {
  append_with(out, ordered_bytes_max(path.size()) + ordered_word_bytes_max, [&](char* at) {
    return put_ordered_word(put_ordered_bytes(at, path), static_cast<int64_t>(row + 1));
  });
}

}  // namespace sidekey
