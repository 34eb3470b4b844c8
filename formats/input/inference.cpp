#include "formats/input/inference.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "shared/base/text.h"
#include "shared/model/calendar.h"
#include "shared/model/spelling.h"
#include "shared/model/value.h"

namespace sidekey {
namespace {

// In order of preference; a candidate's position is its bit.
constexpr std::array<Type, 6> candidates{{
    {.kind = TypeKind::int64},
    {.kind = TypeKind::float64},
    {.kind = TypeKind::decimal, .precision = word_decimal_digits_max},
    {.kind = TypeKind::date},
    {.kind = TypeKind::timestamp, .scale = microsecond_scale},
    {.kind = TypeKind::boolean},
}};
constexpr uint8_t as_long = 1;
constexpr uint8_t as_double = 2;
constexpr uint8_t as_decimal = 4;
static_assert(TypeEvidence::all_candidates == (1U << candidates.size()) - 1);

// One for each bit of TypeEvidence::printed_forms. They are tried after the others. The last is any
// number.
constexpr std::array<Type, 9> printed_candidates{{
    {.kind = TypeKind::float64},
    {.kind = TypeKind::boolean},
    {.kind = TypeKind::timestamp, .scale = microsecond_scale},
    {.kind = TypeKind::timestamp, .scale = nanosecond_scale},
    {.kind = TypeKind::timestamptz, .scale = microsecond_scale},
    {.kind = TypeKind::timestamptz, .scale = nanosecond_scale},
    {.kind = TypeKind::time, .scale = microsecond_scale},
    {.kind = TypeKind::time, .scale = nanosecond_scale},
    {},
}};
constexpr uint16_t any_number = 1U << (printed_candidates.size() - 1);

// A shortest form, as Python, Java, Go, Rust and databases print it. `1.10` is more likely a
// version or a price, and `1E3` a code.
bool is_printed_double(std::string_view text) {
  // Java's name for the least one has a digit too many.
  constexpr std::array specials{"NaN", "nan", "inf", "Inf", "Infinity", "4.9E-324"};
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (std::ranges::contains(specials, digits)) return true;
  const std::string_view mantissa = digits.substr(0, digits.find_first_of("eE"));
  const std::string_view exponent = digits.substr(mantissa.size());
  const std::string_view whole = mantissa.substr(0, mantissa.find('.'));
  const std::string_view fraction = mantissa.substr(whole.size());
  if (whole.empty() || !is_digit(whole[0]) || (whole[0] == '0' && whole.size() > 1) ||
      fraction == "." || (fraction.ends_with('0') && fraction != ".0"))
    return false;
  // Rust leaves out the point and the sign, but only from 1e16 on.
  const bool is_marked =
      !fraction.empty() || exponent.contains('+') || exponent.contains('-') ||
      (exponent.starts_with('e') &&
       std::pair(exponent.size(), exponent) >= std::pair(size_t{3}, std::string_view("e16")));
  if (!exponent.empty() && (whole.size() > 1 || whole == "0" || !is_marked)) return false;
  return Number::parse(text) && is_exact_double(text);
}

// Other years, and words such as `infinity`, are more often something else.
bool starts_with_year(std::string_view text) {
  return text.size() > 4 && text[4] == '-' && is_digit(text[0]);
}

bool is_printed(Type type, std::string_view text) {
  if (is_text(type)) return Number::parse(text).has_value();
  if (is_floating(type)) return is_printed_double(text);
  if (type.kind == TypeKind::boolean) return is_truth(text);
  // `12:30` may as well be a score, or minutes and seconds.
  const bool has_seconds = text.size() > 5 && text[5] == ':';
  std::optional<WrittenTime> time;
  if (type.kind == TypeKind::time ? has_seconds : starts_with_year(text))
    time = type.kind == TypeKind::time ? read_time_of_day(text) : read_time(text);
  std::string scratch;
  return time && time->has_clock && time->has_offset == (type.kind == TypeKind::timestamptz) &&
         parse_cell(type, text, scratch);
}

Type candidate(size_t position, uint8_t scale) {
  Type type = candidates[position];
  if (type.kind == TypeKind::decimal) type.scale = scale;
  return type;
}

size_t digits_after_point(std::string_view text) {
  const size_t point = text.find('.');
  return point == std::string_view::npos ? 0 : text.size() - point - 1;
}

// Settles short, plain numbers, which are most cells, without parsing and printing them.
std::optional<uint8_t> types_of_plain_number(std::string_view text, size_t scale) {
  constexpr size_t double_digits = 15;
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.empty() || text.size() > double_digits || text[0] < '1' || text.back() == '.')
    return std::nullopt;
  const size_t fraction = digits_after_point(text);
  for (size_t i = 0; i < text.size(); ++i)
    if ((text[i] < '0' || text[i] > '9') && (fraction == 0 || i != text.size() - fraction - 1))
      return std::nullopt;
  if (fraction == 0) return as_long | as_double;
  return (text.back() == '0' ? 0 : as_double) | (fraction == scale ? as_decimal : 0);
}

}  // namespace

void TypeEvidence::add(std::string_view text) {
  if (rules_out_all()) return;
  if (!seen) {
    seen = true;
    printed_forms = (1U << printed_candidates.size()) - 1;
    const size_t fraction = digits_after_point(text);
    if (fraction == 0 || fraction >= word_decimal_digits_max)
      ruled_out |= as_decimal;
    else
      scale = fraction;
  }
  if (const auto types = types_of_plain_number(text, scale)) {
    ruled_out |= all_candidates & ~*types;
    printed_forms &= any_number | ((*types & as_double) != 0 || text.ends_with(".0") ? 1 : 0);
    return;
  }
  for (size_t i = 0; i < printed_candidates.size(); ++i)
    if ((printed_forms & (1U << i)) != 0 && !is_printed(printed_candidates[i], text))
      printed_forms &= ~(1U << i);
  std::string scratch;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if ((ruled_out & (1U << i)) != 0) continue;
    const Type type = candidate(i, scale);
    const auto cell = parse_cell(type, text, scratch);
    if (!cell || (has_date(type) && !starts_with_year(text)) || format_cell(type, *cell) != text)
      ruled_out |= 1U << i;
  }
}

void TypeEvidence::merge(const TypeEvidence& other) {
  if (!other.seen) return;
  if (seen && scale != other.scale) ruled_out |= as_decimal;
  printed_forms = other.printed_forms & (seen ? printed_forms : other.printed_forms);
  seen = true;
  scale = other.scale;
  ruled_out |= other.ruled_out;
}

Type TypeEvidence::type() const {
  for (size_t i = 0; seen && i < candidates.size(); ++i)
    if ((ruled_out & (1U << i)) == 0) return candidate(i, scale);
  return printed_forms == 0 ? Type() : printed_candidates.at(std::countr_zero(printed_forms));
}

bool TypeEvidence::has_untyped_numbers() const {
  return is_text(type()) && (printed_forms & any_number) != 0;
}

std::string note_on_numbers(std::string_view column) {
  return fmt::format(
      "Column {} is a STRING, since no one type would print its numbers as written; see " SETTING(
          "types") ".",
      quote(column));
}

bool is_exact_double(std::string_view text) {
  constexpr Type type{.kind = TypeKind::float64};
  std::string scratch;
  const auto cell = parse_cell(type, text, scratch);
  if (!cell || rounds_whole_number(type, text, *cell)) return false;
  const auto written = Number::parse(text);
  const auto held = Number::parse(format_cell(type, *cell));
  return !written || (held && held->ordered() == written->ordered());
}

bool is_truth(std::string_view text) {
  return (text.size() == 4 && (text[0] == 't' || text[0] == 'T') &&
          equal_ignoring_case(text, "true")) ||
         (text.size() == 5 && (text[0] == 'f' || text[0] == 'F') &&
          equal_ignoring_case(text, "false"));
}

}  // namespace sidekey
