#pragma once

#include <optional>
#include <string_view>

#include "shared/model/type.h"

namespace sidekey {

// What the text of a column's cells allows its type to be. A type stays a candidate only while it
// would print every cell exactly as written, so inference loses nothing. Twin: load.capnp.
struct TypeEvidence {
  static constexpr uint8_t all_candidates = 0x3F;

  bool seen = false;
  uint8_t ruled_out = 0;  // A bit per candidate.
  uint8_t scale = 0;      // Digits after the point, in the first cell.

  void add(std::string_view text);
  void merge(const TypeEvidence& other);
  [[nodiscard]] Type type() const;
  [[nodiscard]] bool rules_out_all() const { return ruled_out == all_candidates; }
};

}  // namespace sidekey
