#include "query/sql/literal.h"

#include <fmt/format.h>

#include <array>

#include "shared/base/text.h"
#include "shared/model/binary_text.h"
#include "shared/model/duration.h"
#include "shared/model/text_value.h"

namespace sidekey {
namespace {

constexpr auto typed_words = std::to_array<std::pair<std::string_view, TypeKind>>({
    {"DATE", TypeKind::date},
    {"TIMESTAMP", TypeKind::timestamp},
    {"TIMESTAMPTZ", TypeKind::timestamptz},
    {"TIME", TypeKind::time},
    {"INTERVAL", TypeKind::interval},
    {"UUID", TypeKind::uuid},
    {"BOOLEAN", TypeKind::boolean},
    {"BINARY", TypeKind::binary},
    {"BLOB", TypeKind::binary},
});

// As in INTERVAL '5' DAY, INTERVAL 5 DAYS and INTERVAL '1 02:00' DAY TO MINUTE.
std::string with_interval_units(Scanner& in, std::string text) {
  Scanner ahead = in;
  const std::string_view first = ahead.word();
  if (!parse_duration(fmt::format("1 {}", first))) return text;
  text = ahead.accept_keyword("TO")
             ? fmt::format("INTERVAL '{}' {} TO {}", text, first, ahead.word())
             : fmt::format("{} {}", text, first);
  in = ahead;
  return text;
}

std::optional<Literal> accept_hex(Scanner& in) {
  Scanner ahead = in;
  const auto digits = ahead.accept_keyword("X") ? ahead.accept_quoted('\'') : std::nullopt;
  if (!digits) return std::nullopt;
  std::string scratch;
  const auto bytes = parse_hex(*digits, scratch);
  if (!bytes) in.fail_here("X'...' takes two hexadecimal digits for each byte");
  in = ahead;
  return Literal{.text = format_binary(*bytes), .kind = TypeKind::binary};
}

}  // namespace

std::optional<Literal> accept_typed_literal(Scanner& in) {
  for (const auto& [word, kind] : typed_words) {
    Scanner ahead = in;
    if (!ahead.accept_keyword(word)) continue;
    if (has_time_of_day({.kind = kind}) &&
        (ahead.accept_keyword("WITH") || ahead.accept_keyword("WITHOUT"))) {
      ahead.expect_keyword("TIME");
      ahead.expect_keyword("ZONE");
    }
    auto text = ahead.accept_quoted('\'');
    if (kind == TypeKind::interval)
      text = with_interval_units(ahead, text ? *text : std::string(ahead.word("+-.")));
    if (!text) return std::nullopt;
    if (!ordered_value(kind, *text)) in.fail_here(fmt::format("{} is no {}", quote(*text), word));
    in = ahead;
    return Literal{.text = std::move(*text), .kind = kind};
  }
  return accept_hex(in);
}

std::optional<Literal> read_literal(Scanner& in) {
  const size_t place = in.position();
  if (auto text = in.accept_quoted('\'')) return Literal{.text = std::move(*text)};
  const Scanner at_word = in;
  const std::string_view word = in.word("+-.");
  if (Number::parse(word)) return Literal{.text = std::string(word), .kind = TypeKind::decimal};
  if (equal_ignoring_case(word, "NULL")) return std::nullopt;
  for (const char* truth : {"true", "false"})
    if (equal_ignoring_case(word, truth)) return Literal{.text = truth, .kind = TypeKind::boolean};
  in = at_word;
  auto typed = accept_typed_literal(in);
  if (!typed) in.fail_at(place, "expected a number, or text in 'single quotes'");
  return typed;
}

}  // namespace sidekey
