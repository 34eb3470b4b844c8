#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sidekey {

using Wide = __int128;

constexpr Wide power_of_ten(unsigned exponent) {
  Wide power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// A decimal number of any size, held exactly: sign * 0.digits * 10^exponent.
class Number {
 public:
  // Takes `-12`, `+007`, `.5` and `1e9`; no blanks.
  static std::optional<Number> parse(std::string_view text);

  struct Scaled {
    Wide floor;  // Held at ±10^38, past every type's range.
    bool exact;
  };
  // The number times 10^scale.
  [[nodiscard]] Scaled scaled(unsigned scale) const;

  // Bytes that are equal for equal numbers, and ordered as the numbers are.
  [[nodiscard]] std::string ordered() const;

 private:
  bool negative_ = false;
  std::string digits_;  // No zero at either end; empty for zero.
  int64_t exponent_ = 0;
};

// The nearest double, which is infinite past the largest. Also takes `NaN`, `inf` and `Infinity`.
std::optional<double> parse_double(std::string_view text);

// Sixteen bytes whose order is that of the numbers.
void append_ordered_wide(std::string& out, Wide value);
// Of the first sixteen.
Wide read_ordered_wide(std::string_view bytes);

// Of big-endian bytes in two's complement. REQUIRES: 1 to 16 bytes.
Wide signed_value(std::string_view bytes);

}  // namespace sidekey
