#include "query/where.h"

#include "query/condition_parser.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"
#include "shared/model/value_set.h"

namespace sidekey {
namespace {

using Kind = Predicate::Kind;

class WhereParser final : public ConditionParser {
 public:
  WhereParser(const Table& table, std::string_view text, std::span<const Literal> parameters)
      : ConditionParser(table, "the condition", text), unbound_(parameters) {}

  [[nodiscard]] size_t parameters_left() const { return unbound_.size(); }

 private:
  Predicate term(size_t depth) override {
    return in_.accept_keyword("NOT") ? negate(factor(depth + 1)) : test(column());
  }

  ColumnDef column() {
    const size_t place = in_.position();
    ColumnRef reference{.qualifier = in_.name("a column")};
    if (in_.accept(":"))
      reference.family = std::exchange(reference.qualifier, in_.name("a column"));
    if (!reference.family && reference.qualifier == row_key_name) return row_key_column;
    ColumnDef found;
    in_.blame(place, [&] {
      found = reference.family ? find_column(table_, reference)
                               : find_column(table_, reference.qualifier);
    });
    return found;
  }

  Predicate test(const ColumnDef& column) {
    if (const auto comparison = accept_comparison()) return compare(column, *comparison);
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
      for (bool more = true; more; more = in_.accept(",")) {
        if (!list.children.empty()) count_term();
        list.children.push_back(compare(column, Comparison::equal));
      }
      in_.expect(")");
      return list;
    }
    const size_t place = in_.position();
    if (!in_.accept_keyword("LIKE"))
      in_.fail_here("expected =, !=, <, <=, >, >=, IN, BETWEEN, LIKE or IS");
    if (!is_text(column.type))
      in_.fail_at(place, fmt::format("LIKE needs text, and {} is a {}", quote(column.name),
                                     type_name(column.type)));
    if (column == row_key_column && !has_text_key(table_.schema))
      in_.fail_at(place, "LIKE needs text, and this table's row key is not one text");
    auto pattern = in_.next_is("?") ? parameter().text : in_.accept_quoted('\'');
    if (!pattern) in_.fail_here("expected a pattern in 'single quotes'");
    return {.kind = Kind::matches, .column = column, .literal = {.text = std::move(*pattern)}};
  }

  Predicate compare(const ColumnDef& column, Comparison comparison) {
    const size_t place = in_.position();
    Literal value = literal();
    if (column == row_key_column && (!value.number || !has_text_key(table_.schema))) {
      Predicate on_key;
      in_.blame(place, [&] {
        on_key = compare_row_key(table_.schema, comparison, value.text, /*prefix=*/false);
      });
      return on_key;
    }
    if (!is_text(column.type) && !equal_values(column.type, value.text))
      in_.fail_at(place,
                  fmt::format("column {} is a {}, and cannot be compared with {}",
                              quote(column.name), type_name(column.type), quote(value.text)));
    return {.kind = Kind::compare,
            .column = column,
            .comparison = comparison,
            .literal = std::move(value)};
  }

  Literal parameter() {
    if (unbound_.empty()) in_.fail_here("no parameter is left for this ?");
    in_.expect("?");
    return std::exchange(unbound_, unbound_.subspan(1)).front();
  }

  Literal literal() {
    if (in_.next_is("?")) return parameter();
    const size_t place = in_.position();
    auto value = read_literal(in_);
    if (!value) in_.fail_at(place, "nothing compares with NULL; write IS NULL or IS NOT NULL");
    return std::move(*value);
  }

  std::span<const Literal> unbound_;
};

}  // namespace

std::optional<Literal> read_literal(Scanner& in) {
  const size_t place = in.position();
  if (auto text = in.accept_quoted('\'')) return Literal{.text = std::move(*text)};
  const std::string_view word = in.word("+-.");
  if (Number::parse(word)) return Literal{.text = std::string(word), .number = true};
  if (equal_ignoring_case(word, "NULL")) return std::nullopt;
  for (const char* truth : {"true", "false"})
    if (equal_ignoring_case(word, truth)) return Literal{.text = truth};
  auto text = equal_ignoring_case(word, "DATE") || equal_ignoring_case(word, "TIMESTAMP")
                  ? in.accept_quoted('\'')
                  : std::nullopt;
  if (!text) in.fail_at(place, "expected a number, or text in 'single quotes'");
  return Literal{.text = std::move(*text)};
}

Predicate parse_where(const Table& table, std::string_view text,
                      std::span<const Literal> parameters) {
  WhereParser parser(table, text, parameters);
  Predicate condition = parser.parse();
  if (parser.parameters_left() > 0)
    refuse("the condition takes {} of the {} parameters given",
           parameters.size() - parser.parameters_left(), parameters.size());
  return condition;
}

}  // namespace sidekey
