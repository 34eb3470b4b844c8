#include "query/where.h"

#include "query/condition_parser.h"
#include "query/literal.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/binary_text.h"
#include "shared/model/schema.h"
#include "shared/model/value_set.h"

namespace sidekey {
namespace {

using Kind = Predicate::Kind;

std::string bytes_of(std::string_view binary_text) {
  std::string scratch;
  return std::string(parse_binary(binary_text, scratch));
}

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
    bool quoted = in_.next_is("\"");
    ColumnRef reference{.qualifier = in_.name("a column")};
    if (in_.accept(":")) {
      quoted = in_.next_is("\"");
      reference.family = std::exchange(reference.qualifier, in_.name("a column"));
    }
    if (!reference.family && reference.qualifier == row_key_name) return row_key_column;
    const LetterCase letters = quoted ? LetterCase::exact : LetterCase::any;
    ColumnDef found;
    in_.blame(place, [&] {
      found = reference.family ? find_column(table_, reference, letters)
                               : find_column(table_, reference.qualifier, letters);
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
    if (!is_text_or_binary(column.type))
      in_.fail_at(place, fmt::format("LIKE needs text, and {} is a {}", quote(column.name),
                                     type_name(column.type)));
    if (column == row_key_column && !has_text_key(table_.schema))
      in_.fail_at(place, "LIKE needs text, and this table's row key is not one text");
    auto pattern = in_.next_is("?") ? parameter().text : in_.accept_quoted('\'');
    if (!pattern) in_.fail_here("expected a pattern in 'single quotes'");
    if (column.type.kind == TypeKind::binary) pattern = bytes_of(*pattern);
    return {.kind = Kind::matches, .column = column, .literal = {.text = std::move(*pattern)}};
  }

  Predicate compare(const ColumnDef& column, Comparison comparison) {
    const size_t place = in_.position();
    Literal value = literal();
    const bool on_text =
        column == row_key_column ? has_text_key(table_.schema) : is_text(column.type);
    // A row key is printed as text, whatever it is made of.
    if ((on_text || column == row_key_column) && value.kind == TypeKind::binary)
      value = {.text = bytes_of(value.text)};
    if (column == row_key_column && (!on_text || value.kind == TypeKind::string)) {
      Predicate on_key;
      in_.blame(place, [&] {
        on_key = compare_row_key(table_.schema, comparison, value.text, /*prefix=*/false);
      });
      return on_key;
    }
    // Any text is some BINARY, but a number or a date beside one is a mistake.
    const bool is_misplaced = column.type.kind == TypeKind::binary &&
                              value.kind != TypeKind::string && value.kind != TypeKind::binary;
    if (is_misplaced || !equal_values(column.type, value.text))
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
