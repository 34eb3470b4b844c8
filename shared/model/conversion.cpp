#include "shared/model/conversion.h"

#include <algorithm>
#include <array>
#include <utility>

#include "shared/model/binary_text.h"

namespace sidekey {
namespace {

std::optional<Type> as_decimal(Type type) {
  constexpr std::array<uint8_t, 4> digits{3, 5, 10, 19};
  if (is_integer(type))
    return Type{.kind = TypeKind::decimal,
                .precision = digits.at(static_cast<size_t>(type.kind) -
                                       static_cast<size_t>(TypeKind::int8))};
  return type.kind == TypeKind::decimal ? std::optional(type) : std::nullopt;
}

}  // namespace

bool is_held_alike(Type from, Type to) {
  if (from == to) return true;
  if (is_text_or_binary(from)) return to.kind == TypeKind::string || to.kind == TypeKind::binary;
  if (is_timestamp(from)) return is_timestamp(to) && from.scale == to.scale;
  if (from.kind == TypeKind::decimal && to.kind == TypeKind::decimal)
    return from.scale == to.scale && from.precision < to.precision && form_of(from) == form_of(to);
  return from.kind < to.kind &&
         ((is_integer(from) && is_integer(to)) || (is_floating(from) && is_floating(to)));
}

std::optional<Cell> convert_cell(Type from, Type to, Cell cell, std::string& text,
                                 std::string& scratch) {
  text.clear();
  if (is_held_alike(from, to)) return cell;
  const bool is_uuid_as_bytes = (from.kind == TypeKind::uuid && to.kind == TypeKind::binary) ||
                                (from.kind == TypeKind::binary && to.kind == TypeKind::uuid &&
                                 cell.bytes.size() == uuid_bytes);
  if (is_uuid_as_bytes) return cell;
  // Older writers do not mark their text, so it comes as BINARY.
  text = from.kind == TypeKind::binary ? std::string(cell.bytes) : format_cell(from, cell);
  return parse_cell(to, text, scratch);
}

std::optional<Type> common_type(Type a, Type b) {
  if (std::pair(a.kind, a.scale) > std::pair(b.kind, b.scale)) std::swap(a, b);
  if (a == b || (is_integer(a) && is_integer(b)) || (a.kind == b.kind && has_time_of_day(a)) ||
      (a.kind == TypeKind::date && b.kind == TypeKind::timestamp))
    return b;
  if (is_text_or_binary(a) && is_text_or_binary(b)) return Type();
  if (is_floating(b) && (is_floating(a) || (is_integer(a) && a.kind != TypeKind::int64)))
    return Type{.kind = TypeKind::float64};
  const auto x = as_decimal(a);
  const auto y = as_decimal(b);
  if (!x || !y) return std::nullopt;
  const uint8_t scale = std::max(x->scale, y->scale);
  const int precision = std::max(x->precision - x->scale, y->precision - y->scale) + scale;
  if (std::cmp_greater(precision, decimal_digits_max)) return std::nullopt;
  return Type{
      .kind = TypeKind::decimal, .precision = static_cast<uint8_t>(precision), .scale = scale};
}

}  // namespace sidekey
