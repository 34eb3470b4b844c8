#include "jobs/load/inference.h"

#include <array>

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
    const size_t fraction = digits_after_point(text);
    if (fraction == 0 || fraction >= word_decimal_digits_max)
      ruled_out |= as_decimal;
    else
      scale = fraction;
  }
  if (const auto types = types_of_plain_number(text, scale)) {
    ruled_out |= all_candidates & ~*types;
    return;
  }
  std::string scratch;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if ((ruled_out & (1U << i)) != 0) continue;
    const Type type = candidate(i, scale);
    const auto cell = parse_cell(type, text, scratch);
    if (!cell || format_cell(type, *cell) != text) ruled_out |= 1U << i;
  }
}

void TypeEvidence::merge(const TypeEvidence& other) {
  if (!other.seen) return;
  if (seen && scale != other.scale) ruled_out |= as_decimal;
  seen = true;
  scale = other.scale;
  ruled_out |= other.ruled_out;
}

Type TypeEvidence::type() const {
  for (size_t i = 0; seen && i < candidates.size(); ++i)
    if ((ruled_out & (1U << i)) == 0) return candidate(i, scale);
  return {};
}

}  // namespace sidekey
