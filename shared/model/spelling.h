// Numbers and dates as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sidekey {

// Stored: append only.
enum class Spelling : uint8_t {
  plain,        // As sidekey prints them.
  point,        // 1,234.5
  comma,        // 1.234,5
  day_first,    // 31/01/2024
  month_first,  // 1/31/2024
};

// `text` in the plain spelling, or nothing if it is no number or date in this one. Both spellings
// of numbers take blanks and apostrophes between thousands, and both of dates take those that
// start with the year or name the month. The result may lie in `scratch`.
std::optional<std::string_view> respell(std::string_view text, Spelling spelling,
                                        std::string& scratch);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Without spaces and tabs at either end.
std::string_view trimmed(std::string_view text);

}  // namespace sidekey
