#pragma once

#include <unordered_map>

#include "shared/model/batch.h"
#include "shared/model/catalog.h"

namespace sidekey {

// Whether the index's entries hold every cell of `wanted`.
bool covers(const IndexDef& index, const Selection& wanted);

// The row key at the end of an entry's key.
std::string_view row_key_of(const IndexDef& index, std::string_view key);

// Turns entries back into rows.
class EntryDecoder {
 public:
  // REQUIRES: the index covers `wanted`. Both outlive the decoder.
  EntryDecoder(const IndexDef& index, const Selection& wanted);

  void clear(Batch& batch) const;
  void append(std::string_view key, std::string_view value, Batch& batch);

 private:
  static constexpr size_t unwanted = -1;
  static constexpr size_t in_rest = -2;

  // A position in the batch, or one of the two above.
  [[nodiscard]] size_t target_of(std::string_view column) const;
  void place(size_t target, const ColumnDef& column, Cell cell, Batch& batch);

  const IndexDef& index_;
  const Selection& wanted_;
  std::unordered_map<std::string_view, size_t> positions_;
  std::vector<size_t> key_targets_;
  std::vector<size_t> stored_targets_;
  std::string scratch_;
  std::string rest_;
};

}  // namespace sidekey
