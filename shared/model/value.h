// Cells, and their text.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "shared/model/number.h"
#include "shared/model/type.h"

namespace sidekey {

// A view of one cell. Its column's Form says whether `word` or `bytes` holds the value.
struct Cell {
  bool present = false;
  int64_t word = 0;
  std::string_view bytes;

  static Cell of(int64_t word) { return {.present = true, .word = word}; }
  static Cell of(std::string_view bytes) { return {.present = true, .bytes = bytes}; }
};

// A FLOAT or DOUBLE as a word. All NaNs become one, above infinity; -0.0 is just below 0.0.
inline int64_t word_of_double(double value) {
  const auto bits =
      std::bit_cast<int64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value);
  return bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits;
}

inline double double_of_word(int64_t word) {
  return std::bit_cast<double>(word < 0 ? word ^ std::numeric_limits<int64_t>::max() : word);
}

constexpr int64_t negative_zero_word = -1;

// Whole numbers, decimals, dates and times are counts of their smallest unit.
struct UnitRange {
  Wide min;
  Wide max;
};
UnitRange unit_range(Type type);

// The functions that take `scratch` may return a cell that points into it.
// REQUIRES: `units` is in unit_range(type).
Cell cell_of_units(Type type, Wide units, std::string& scratch);

// Nothing if `text` is not a value of `type`. Only FLOAT and DOUBLE round.
std::optional<Cell> parse_cell(Type type, std::string_view text, std::string& scratch);

// For a type that has a date or a time of day. The result need not be a value of that type.
std::optional<Wide> parse_nanoseconds(Type type, std::string_view text);
std::string format_timestamp(Type type, Wide nanoseconds);

// Text that parse_cell reads back as the same cell.
std::string format_cell(Type type, Cell cell);

// The part of a cell's bytes that equal values share, which is what a hash must go by.
std::string_view compared_bytes(Type type, Cell cell);

// Numbers as numbers, but for NaN and Infinity, which JSON lacks.
std::string format_json(Type type, Cell cell);

// Whether `text` is only digits, and `cell`, which was parsed from it, is another number.
bool rounds_whole_number(Type type, std::string_view text, Cell cell);

}  // namespace sidekey
