#include "shared/model/value.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <utility>

#include "shared/base/text.h"
#include "shared/model/binary_text.h"
#include "shared/model/calendar.h"
#include "shared/model/duration.h"

namespace sidekey {
namespace {

template <class T>
constexpr UnitRange range_of{.min = std::numeric_limits<T>::min(),
                             .max = std::numeric_limits<T>::max()};

constexpr auto powers_of_ten = [] {
  std::array<Wide, decimal_digits_max + 1> powers{};
  for (unsigned i = 0; i < powers.size(); ++i) powers[i] = power_of_ten(i);
  return powers;
}();

// The usual spelling, with exactly `scale` digits after the point, needs no Number.
std::optional<int64_t> parse_plain_units(std::string_view text, unsigned scale) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.size() <= scale || text.size() > word_decimal_digits_max) return std::nullopt;
  const size_t point = scale == 0 ? text.size() : text.size() - scale - 1;
  int64_t units = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == point ? text[i] != '.' : text[i] < '0' || text[i] > '9') return std::nullopt;
    if (i != point) units = (units * 10) + (text[i] - '0');
  }
  return negative ? -units : units;
}

// DuckDB and PostgreSQL give the ends of time as a type's largest count and its negative. With
// nanoseconds those are in 2262 and 1677, and pandas means them as they are.
std::optional<int64_t> infinite_units(Type type) {
  if (!has_date(type) || type.scale == nanosecond_scale) return std::nullopt;
  return static_cast<int64_t>(unit_range(type).max);
}

std::string format_dated(Type type, int64_t units) {
  if (const auto infinite = infinite_units(type);
      infinite && (units == *infinite || units == -*infinite))
    return units < 0 ? "-infinity" : "infinity";
  if (type.kind == TypeKind::date) return format_date(units);
  return format_timestamp(type, units * nanoseconds_per_unit(type));
}

std::optional<Cell> cell_of_bytes(std::optional<std::string_view> bytes) {
  return bytes ? std::optional(Cell::of(*bytes)) : std::nullopt;
}

std::optional<Wide> parse_units(Type type, std::string_view text) {
  if (type.kind == TypeKind::boolean) {
    if (text == "1" || text == "t" || equal_ignoring_case(text, "true")) return 1;
    if (text == "0" || text == "f" || equal_ignoring_case(text, "false")) return 0;
    return std::nullopt;
  }
  if (has_date(type) || has_time_of_day(type)) {
    const auto time = parse_nanoseconds(type, text);
    if (!time || *time % nanoseconds_per_unit(type) != 0) return std::nullopt;
    return *time / nanoseconds_per_unit(type);
  }
  const auto number = Number::parse(text);
  if (!number) return std::nullopt;
  const auto [floor, exact] = number->scaled(type.scale);
  return exact ? std::optional(floor) : std::nullopt;
}

template <class Float>
std::optional<Cell> parse_floating(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Float value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return Cell::of(word_of_double(value));
}

template <class Float>
std::string format_floating(Float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  // Past 2^24 a float's fixed form would show digits that it does not have.
  const double fixed_below = sizeof(Float) == sizeof(float) ? 1e7 : 1e15;
  const bool fixed = value == 0 || (std::abs(value) >= 1e-7 && std::abs(value) < fixed_below);
  std::array<char, 40> text{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.begin(), std::to_chars(text.begin(), text.end(), value, format).ptr};
}

Wide units_of(Type type, Cell cell) {
  return form_of(type) == Form::word ? cell.word : read_ordered_wide(cell.bytes);
}

std::string format_units(Wide units, unsigned scale) {
  const auto bits = static_cast<unsigned __int128>(units);
  std::string text = fmt::format("{:0{}}", units < 0 ? -bits : bits, scale + 1);
  if (scale > 0) text.insert(text.size() - scale, ".");
  return units < 0 ? "-" + text : text;
}

}  // namespace

UnitRange unit_range(Type type) {
  switch (type.kind) {
    case TypeKind::int8: return range_of<int8_t>;
    case TypeKind::int16: return range_of<int16_t>;
    case TypeKind::int32:
    case TypeKind::date: return range_of<int32_t>;
    case TypeKind::boolean: return range_of<bool>;
    case TypeKind::time: return {.min = 0, .max = nanoseconds_per_day / nanoseconds_per_unit(type)};
    case TypeKind::decimal: {
      const Wide max = powers_of_ten.at(type.precision) - 1;
      return {.min = -max, .max = max};
    }
    default: return range_of<int64_t>;
  }
}

Cell cell_of_units(Type type, Wide units, std::string& scratch) {
  if (form_of(type) == Form::word) return Cell::of(static_cast<int64_t>(units));
  scratch.clear();
  append_ordered_wide(scratch, units);
  return Cell::of(scratch);
}

std::optional<Wide> parse_nanoseconds(Type type, std::string_view text) {
  if (const auto time = type.kind == TypeKind::time ? read_time_of_day(text) : read_time(text))
    return time->nanoseconds;
  const auto infinite = infinite_units(type);
  const bool negative = text.starts_with('-');
  if (!infinite || !equal_ignoring_case(text.substr(negative ? 1 : 0), "infinity"))
    return std::nullopt;
  return (negative ? -*infinite : *infinite) * nanoseconds_per_unit(type);
}

std::string format_timestamp(Type type, Wide nanoseconds) {
  return format_time(nanoseconds) + (type.kind == TypeKind::timestamptz ? "+00:00" : "");
}

std::optional<Cell> parse_cell(Type type, std::string_view text, std::string& scratch) {
  switch (type.kind) {
    case TypeKind::string: return Cell::of(text);
    case TypeKind::character:
      if (text.empty() || character_length(text) != text.size()) return std::nullopt;
      return Cell::of(text);
    case TypeKind::float32: return parse_floating<float>(text);
    case TypeKind::float64: return parse_floating<double>(text);
    case TypeKind::date:
      if (const auto days = parse_date(text); days && std::in_range<int32_t>(*days))
        return Cell::of(*days);
      break;
    case TypeKind::interval: {
      const auto duration = parse_duration(text);
      return duration ? cell_of_bytes(encode_duration(*duration, scratch)) : std::nullopt;
    }
    case TypeKind::uuid: return cell_of_bytes(parse_uuid(text, scratch));
    case TypeKind::binary: return Cell::of(parse_binary(text, scratch));
    default: break;
  }
  const auto plain = is_numeric(type) ? parse_plain_units(text, type.scale) : std::nullopt;
  if (plain && type.kind == TypeKind::int64) return Cell::of(*plain);
  const auto units = plain ? std::optional<Wide>(*plain) : parse_units(type, text);
  const auto [min, max] = unit_range(type);
  if (!units || *units < min || *units > max) return std::nullopt;
  return cell_of_units(type, *units, scratch);
}

std::string format_cell(Type type, Cell cell) {
  switch (type.kind) {
    case TypeKind::string:
    case TypeKind::character: return std::string(cell.bytes);
    case TypeKind::float32: return format_floating(static_cast<float>(double_of_word(cell.word)));
    case TypeKind::float64: return format_floating(double_of_word(cell.word));
    case TypeKind::boolean: return cell.word != 0 ? "true" : "false";
    case TypeKind::date:
    case TypeKind::timestamp:
    case TypeKind::timestamptz: return format_dated(type, cell.word);
    case TypeKind::time:
      return format_time_of_day(static_cast<int64_t>(cell.word * nanoseconds_per_unit(type)));
    case TypeKind::interval: return format_duration(decode_duration(cell.bytes));
    case TypeKind::uuid: return format_uuid(cell.bytes);
    case TypeKind::binary: return format_binary(cell.bytes);
    default: return format_units(units_of(type, cell), type.scale);
  }
}

std::string_view compared_bytes(Type type, Cell cell) {
  return type.kind == TypeKind::interval ? cell.bytes.substr(0, duration_length_bytes) : cell.bytes;
}

std::string format_json(Type type, Cell cell) {
  std::string text = format_cell(type, cell);
  const bool bare = type.kind == TypeKind::boolean || (is_numeric(type) && text.back() <= '9');
  return bare ? text : json_string(text);
}

bool rounds_whole_number(Type type, std::string_view text, Cell cell) {
  constexpr size_t float_digits = 7;
  if (!is_floating(type) || text.size() <= float_digits ||
      text.find_first_not_of("+-0123456789") != std::string_view::npos)
    return false;
  const auto written = Number::parse(text);
  const auto held = Number::parse(fmt::format("{:.0f}", double_of_word(cell.word)));
  return written && held && written->ordered() != held->ordered();
}

}  // namespace sidekey
