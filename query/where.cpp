#include "query/where.h"

#include <array>

#include "shared/base/error.h"
#include "shared/base/scanner.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"
#include "shared/model/value_set.h"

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

class WhereParser {
 public:
  WhereParser(const Table& table, std::string_view text)
      : table_(table), in_("the condition", text) {}

  Predicate parse() {
    if (in_.at_end()) return {};
    Predicate predicate = joined(Kind::any, 0);
    in_.expect_end("AND, OR");
    return predicate;
  }

 private:
  Predicate joined(Kind kind, size_t depth) {
    Predicate group{.kind = kind};
    for (bool more = true; more; more = in_.accept_keyword(kind == Kind::any ? "OR" : "AND"))
      group.children.push_back(kind == Kind::any ? joined(Kind::all, depth) : factor(depth));
    return group.children.size() == 1 ? std::move(group.children[0]) : std::move(group);
  }

  Predicate factor(size_t depth) {
    if (depth > predicate_depth_max)
      in_.fail_here(fmt::format("conditions nest at most {} deep", predicate_depth_max));
    if (in_.accept_keyword("NOT")) return negate(factor(depth + 1));
    if (!in_.accept("(")) return test(column());
    Predicate inner = joined(Kind::any, depth + 1);
    in_.expect(")");
    return inner;
  }

  ColumnDef column() {
    const size_t place = in_.position();
    ColumnRef reference{.qualifier = in_.name("a column")};
    if (in_.accept(":"))
      reference.family = std::exchange(reference.qualifier, in_.name("a column"));
    ColumnDef found;
    in_.blame(place, [&] {
      found = reference.family ? find_column(table_, reference)
                               : find_column(table_, reference.qualifier);
    });
    return found;
  }

  Predicate test(const ColumnDef& column) {
    for (const auto& [spelling, comparison] : operators)
      if (in_.accept(spelling)) return compare(column, comparison);
    if (in_.accept_keyword("IS")) {
      const bool negated = in_.accept_keyword("NOT");
      in_.expect_keyword("NULL");
      return {.kind = negated ? Kind::not_null : Kind::is_null, .column = column};
    }
    return in_.accept_keyword("NOT") ? negate(worded_test(column)) : worded_test(column);
  }

  Predicate worded_test(const ColumnDef& column) {
    if (in_.accept_keyword("BETWEEN")) {
      Predicate low = compare(column, Comparison::at_least);
      in_.expect_keyword("AND");
      return {.kind = Kind::all,
              .children = {std::move(low), compare(column, Comparison::at_most)}};
    }
    if (in_.accept_keyword("IN")) {
      Predicate list{.kind = Kind::any};
      in_.expect("(");
      for (bool more = true; more; more = in_.accept(","))
        list.children.push_back(compare(column, Comparison::equal));
      in_.expect(")");
      return list;
    }
    const size_t place = in_.position();
    if (!in_.accept_keyword("LIKE"))
      in_.fail_here("expected =, !=, <, <=, >, >=, IN, BETWEEN, LIKE or IS");
    if (!is_text(column.type))
      in_.fail_at(place, fmt::format("LIKE needs text, and {} is a {}", quote(column.name),
                                     type_name(column.type)));
    auto pattern = in_.accept_quoted('\'');
    if (!pattern) in_.fail_here("expected a pattern in 'single quotes'");
    return {.kind = Kind::like, .column = column, .literal = {.text = std::move(*pattern)}};
  }

  Predicate compare(const ColumnDef& column, Comparison comparison) {
    const size_t place = in_.position();
    Literal value = literal();
    if (!is_text(column.type) && !equal_values(column.type, value.text))
      in_.fail_at(place,
                  fmt::format("column {} is a {}, and cannot be compared with {}",
                              quote(column.name), type_name(column.type), quote(value.text)));
    return {.kind = Kind::compare,
            .column = column,
            .comparison = comparison,
            .literal = std::move(value)};
  }

  Literal literal() {
    const size_t place = in_.position();
    if (in_.accept_keyword("TRUE")) return {.text = "true"};
    if (in_.accept_keyword("FALSE")) return {.text = "false"};
    if (in_.accept_keyword("NULL"))
      in_.fail_at(place, "nothing compares with NULL; write IS NULL or IS NOT NULL");
    const bool typed = in_.accept_keyword("DATE") || in_.accept_keyword("TIMESTAMP");
    if (auto text = in_.accept_quoted('\'')) return {.text = std::move(*text)};
    const std::string_view number = in_.word("+-.");
    if (typed || !Number::parse(number))
      in_.fail_at(place, "expected a number, or text in 'single quotes'");
    return {.text = std::string(number), .number = true};
  }

  const Table& table_;
  Scanner in_;
};

}  // namespace

Predicate parse_where(const Table& table, std::string_view text) {
  return WhereParser(table, text).parse();
}

}  // namespace sidekey
