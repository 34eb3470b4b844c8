// How an attached table's rows are keyed.
//
// Users see a row's path and its number in that file, from 1. Indexes and jobs use its place
// instead, which is far shorter: the file's position in some listing, and the row's from 0.
#pragma once

#include <limits>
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

// A file's rows from `first` to before `end`.
struct RowRange {
  uint64_t first = 0;
  uint64_t end = std::numeric_limits<int64_t>::max();
};

// The rows that `range`, of RowPlaces, has in one file.
RowRange rows_in_file(const KeyRange& range, uint32_t file);
// The files that `range` touches, from the first to before the second.
std::pair<uint32_t, uint32_t> files_in_range(const KeyRange& range, size_t listed);

}  // namespace sidekey
