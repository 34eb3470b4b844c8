#include "shared/model/text_value.h"

#include "shared/model/value.h"

namespace sidekey {

std::optional<std::string> ordered_value(TypeKind kind, std::string_view text, Spelling dates) {
  if (kind == TypeKind::decimal)
    return Number::parse(text).transform([](const Number& number) { return number.ordered(); });
  Type type{.kind = kind};
  std::string scratch;
  std::string bytes;
  if (has_date(type) || has_time_of_day(type)) {
    if (has_date(type)) type = {.kind = TypeKind::timestamp, .scale = microsecond_scale};
    const auto plain = respell(text, dates, scratch);
    const auto time = plain ? parse_nanoseconds(type, *plain) : std::nullopt;
    if (!time) return std::nullopt;
    append_ordered_wide(bytes, *time);
    return bytes;
  }
  const auto cell = parse_cell(type, text, scratch);
  if (!cell) return std::nullopt;
  if (form_of(type) == Form::bytes) return std::string(compared_bytes(type, *cell));
  append_ordered_wide(bytes, cell->word);
  return bytes;
}

}  // namespace sidekey
