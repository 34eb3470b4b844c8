#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/model/type.h"

namespace sidekey {

// What the text of a column's cells allows its type to be. Inference loses nothing: a type stays a
// candidate only while it would print every cell as written, or while each cell is how some program
// prints a value of that type, as with `True`, `12.0` and `2024-01-31T10:00:00Z`. Twin: load.capnp.
struct TypeEvidence {
  static constexpr uint8_t all_candidates = 0x3F;

  bool seen = false;
  uint8_t ruled_out = 0;       // A bit for each type that would print some cell otherwise.
  uint8_t scale = 0;           // Digits after the point, in the first cell.
  uint16_t printed_forms = 0;  // A bit for each type that every cell is a program's print of.

  void add(std::string_view text);
  void merge(const TypeEvidence& other);
  [[nodiscard]] Type type() const;
  [[nodiscard]] bool rules_out_all() const {
    return ruled_out == all_candidates && printed_forms == 0;
  }
  // Whether it is a STRING although every cell is a number.
  [[nodiscard]] bool has_untyped_numbers() const;
};

std::string note_on_numbers(std::string_view column);

// Whether the DOUBLE nearest to a number prints as that number again.
bool is_exact_double(std::string_view text);
bool is_truth(std::string_view text);

}  // namespace sidekey
