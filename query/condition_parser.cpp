#include "query/condition_parser.h"

#include <array>

#include "shared/base/error.h"
#include "shared/model/key_codec.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

using Kind = Predicate::Kind;

// Longer spellings come first, so that `<=` is not read as `<`.
constexpr std::array<std::pair<std::string_view, Comparison>, 7> operators{{
    {"<=", Comparison::at_most},
    {">=", Comparison::at_least},
    {"<>", Comparison::unequal},
    {"!=", Comparison::unequal},
    {"<", Comparison::less},
    {">", Comparison::greater},
    {"=", Comparison::equal},
}};

}  // namespace

Predicate ConditionParser::parse() {
  if (in_.at_end()) return {};
  Predicate predicate = joined(Kind::any, 0);
  in_.expect_end("AND, OR");
  return predicate;
}

Predicate ConditionParser::joined(Kind kind, size_t depth) {
  Predicate group{.kind = kind};
  for (bool more = true; more; more = in_.accept_keyword(kind == Kind::any ? "OR" : "AND"))
    group.children.push_back(kind == Kind::any ? joined(Kind::all, depth) : factor(depth));
  return group.children.size() == 1 ? std::move(group.children[0]) : std::move(group);
}

Predicate ConditionParser::factor(size_t depth) {
  if (depth > predicate_depth_max)
    in_.fail_here(fmt::format("conditions nest at most {} deep", predicate_depth_max));
  if (!in_.accept("(")) {
    count_term();
    return term(depth);
  }
  Predicate inner = joined(Kind::any, depth + 1);
  in_.expect(")");
  return inner;
}

void ConditionParser::count_term() {
  if (++terms_ > condition_terms_max)
    refuse("a condition takes at most {} tests, counting each value of an IN list",
           condition_terms_max);
}

std::optional<Comparison> ConditionParser::accept_comparison() {
  for (const auto& [spelling, comparison] : operators)
    if (in_.accept(spelling)) return comparison;
  return std::nullopt;
}

Predicate compare_row_key(const Schema& schema, Comparison comparison, std::string_view text,
                          bool prefix) {
  const bool whole =
      !prefix && (comparison == Comparison::equal || comparison == Comparison::unequal);
  return {.kind = Kind::compare,
          .column = row_key_column,
          .comparison = comparison,
          .literal = {
              .text = parse_row_key(schema.key, text, whole ? KeyExtent::whole : KeyExtent::start),
              .prefix = prefix}};
}

}  // namespace sidekey
