#include "shared/model/number.h"

#include <charconv>
#include <limits>
#include <utility>

#include "shared/codec/ordered.h"
#include "shared/model/type.h"

namespace sidekey {
namespace {

using UnsignedWide = unsigned __int128;
constexpr UnsignedWide wide_sign = UnsignedWide{1} << 127;

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

bool take_minus(std::string_view& text) { return !take(text, '+') && take(text, '-'); }

std::string_view take_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

}  // namespace

std::optional<Number> Number::parse(std::string_view text) {
  Number number;
  number.negative_ = take_minus(text);
  number.digits_ = take_digits(text);
  number.exponent_ = static_cast<int64_t>(number.digits_.size());
  if (take(text, '.')) number.digits_ += take_digits(text);
  if (number.digits_.empty()) return std::nullopt;
  if (take(text, 'e') || take(text, 'E')) {
    const bool shrinks = take_minus(text);
    const std::string_view digits = take_digits(text);
    int32_t power = 0;
    if (std::from_chars(digits.begin(), digits.end(), power).ec != std::errc()) return std::nullopt;
    number.exponent_ += shrinks ? -power : power;
  }
  if (!text.empty()) return std::nullopt;

  const size_t first = number.digits_.find_first_not_of('0');
  if (first == std::string::npos) return Number();
  number.digits_.erase(number.digits_.find_last_not_of('0') + 1).erase(0, first);
  number.exponent_ -= static_cast<int64_t>(first);
  return number;
}

Number::Scaled Number::scaled(unsigned scale) const {
  if (digits_.empty()) return {.floor = 0, .exact = true};
  const int64_t whole_digits = exponent_ + scale;
  if (std::cmp_greater(whole_digits, decimal_digits_max)) {
    constexpr Wide beyond = power_of_ten(decimal_digits_max);
    return {.floor = negative_ ? -beyond : beyond, .exact = false};
  }
  Wide whole = 0;
  for (int64_t i = 0; i < whole_digits; ++i)
    whole = (whole * 10) + (i < std::ssize(digits_) ? digits_[i] - '0' : 0);
  const bool exact = whole_digits >= std::ssize(digits_);
  return {.floor = negative_ ? -whole - (exact ? 0 : 1) : whole, .exact = exact};
}

std::string Number::ordered() const {
  if (digits_.empty()) return "0";
  std::string bytes;
  append_with(bytes, ordered_word_bytes_max,
              [&](char* at) { return put_ordered_word(at, exponent_); });
  bytes += digits_;
  bytes += '\0';
  if (negative_)
    for (char& byte : bytes) byte = static_cast<char>(~byte);
  return (negative_ ? '-' : '1') + bytes;
}

std::optional<double> parse_double(std::string_view text) {
  if (!text.starts_with("+-")) take(text, '+');
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end() || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc()) return value;
  const auto number = Number::parse(text);
  if (!number) return std::nullopt;
  const Wide floor = number->scaled(0).floor;
  const double magnitude = floor == 0 || floor == -1 ? 0 : std::numeric_limits<double>::infinity();
  return floor < 0 ? -magnitude : magnitude;
}

void append_ordered_wide(std::string& out, Wide value) {
  append_fixed(out, std::byteswap(static_cast<UnsignedWide>(value) ^ wide_sign));
}

Wide read_ordered_wide(std::string_view bytes) {
  return static_cast<Wide>(std::byteswap(ByteReader(bytes).fixed<UnsignedWide>()) ^ wide_sign);
}

Wide signed_value(std::string_view bytes) {
  Wide value = static_cast<uint8_t>(bytes[0]) < 0x80 ? 0 : -1;
  for (const char byte : bytes) value = (value * 256) + static_cast<uint8_t>(byte);
  return value;
}

}  // namespace sidekey
