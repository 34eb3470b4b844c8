#include "test/query/condition_maker.h"

#include <fmt/format.h>

#include <cmath>

namespace sidekey::test {
namespace {

using namespace std::string_literals;
using TrueFalseOrUnknown = std::optional<bool>;

const Names texts{"",        "\0"s,      "\1",     "7",           "07",    "A",     "a",
                  "a\0"s,    "a\0b"s,    "a\1",    "ab",          "abc",   "a\xFF", "b",
                  "bc",      "c",        "it's",   "é",           "\\x41", "\xFE",  "\xFF",
                  "\xFF\0"s, "\xFF\xFF", "needle", "a NEEDLE abc"};
const Names digits{"-2147483648", "-7",  "-007", "-0",  "0",   "00",  "2",        "3",
                   "7",           "007", "10",   "255", "256", "999", "16777217", "2147483647"};
const Names wholes{"-9223372036854775808",
                   "-257",
                   "-1",
                   "0",
                   "2",
                   "3",
                   "7",
                   "255",
                   "256",
                   "9007199254740992",
                   "9007199254740993",
                   "9223372036854775807"};
const Names reals{"-Infinity", "-7", "-1.5", "-0", "0", "0.25", "2.5", "3", "Infinity", "NaN"};
const Names numbers_between{"-1e30", "-2.5", "-0.0", "2.5", "7.0", "16777216", "4294967296"};
const Names odd_keys{"\0"s, "k", "k1\0"s, "it's", "\xFF", "\xFF\xFF"};

// A long double holds every number above exactly, or at least in order.
std::optional<long double> number_in(const std::string& text) {
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<int> order_of(const std::string& cell, const std::string& operand, bool as_numbers) {
  if (!as_numbers) return cell.compare(operand);
  const auto left = number_in(cell);
  const auto right = number_in(operand);
  if (!left || !right) return std::nullopt;
  if (std::isnan(*left)) return std::isnan(*right) ? 0 : 1;
  if (*left == *right) return 0;
  return *left > *right ? 1 : -1;
}

TrueFalseOrUnknown holds(const std::string& sign, std::optional<int> order) {
  if (!order) return std::nullopt;
  if (sign == "!=") return *order != 0;
  if (*order == 0) return sign.contains('=');
  return sign.contains(*order < 0 ? '<' : '>');
}

std::string sql_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

std::string filter_quoted(const std::string& text) {
  std::string escaped;
  for (const unsigned char c : text)
    escaped += c < ' ' || c > '~' || c == '\\' ? fmt::format("\\x{:02X}", c)
                                               : std::string(1, static_cast<char>(c));
  return sql_quoted(escaped);
}

Condition on_cell(std::string text, const TestColumn& column,
                  const std::function<TrueFalseOrUnknown(const std::string&)>& test) {
  return {std::move(text), [name = column.name, test](const ModelRow& row) {
            const Text cell = row[name];
            return cell ? test(*cell) : TrueFalseOrUnknown();
          }};
}

Condition negated_condition(const Condition& inner) {
  return {"NOT (" + inner.text + ")", [truth = inner.truth](const ModelRow& row) {
            return truth(row).transform(std::logical_not());
          }};
}

Condition joined_condition(const Condition& left, bool either, const Condition& right) {
  return {fmt::format("({} {} {})", left.text, either ? "OR" : "AND", right.text),
          [first = left.truth, second = right.truth,
           either](const ModelRow& row) -> TrueFalseOrUnknown {
            const TrueFalseOrUnknown a = first(row);
            const TrueFalseOrUnknown b = second(row);
            if (a == either || b == either) return either;
            return a.has_value() && b.has_value() ? TrueFalseOrUnknown(!either)
                                                  : TrueFalseOrUnknown();
          }};
}

}  // namespace

std::string random_value(Dice& dice, Content content, size_t key_count) {
  switch (content) {
    case Content::text: return dice.pick(texts);
    case Content::digits: return dice.pick(digits);
    case Content::whole: return dice.pick(wholes);
    case Content::real: return dice.pick(reals);
    case Content::row_key:
      return dice.one_in(20) ? dice.pick(odd_keys) : fmt::format("k{}", dice.below(key_count));
  }
  std::unreachable();
}

TestColumn ConditionMaker::column() {
  return key_count_ > 0 && dice_.one_in(10) ? TestColumn{"_row", Content::row_key}
                                            : dice_.pick(columns_);
}

std::string ConditionMaker::operand(const TestColumn& column) {
  return random_value(dice_, column.content, key_count_);
}

std::string ConditionMaker::comparison() {
  return dice_.one_in(2) ? "=" : dice_.pick(Names{"!=", "<", "<=", ">", ">="});
}

Condition ConditionMaker::sql_comparison(const TestColumn& column, const std::string& sign) {
  std::string value = operand(column);
  bool as_numbers = is_typed(column) || (column.content == Content::digits && !dice_.one_in(3));
  if (column.content != Content::row_key && dice_.one_in(8)) {
    value = dice_.pick(numbers_between);
    as_numbers = true;
  }
  const bool bare = as_numbers && column.content != Content::real;
  return on_cell(
      fmt::format("{} {} {}", column.name, sign, bare ? value : sql_quoted(value)), column,
      [=](const std::string& cell) { return holds(sign, order_of(cell, value, as_numbers)); });
}

Condition ConditionMaker::sql_test() {
  const TestColumn tested = column();
  const auto literal_of = [](const Condition& test) {
    return test.text.substr(test.text.find("= ") + 2);
  };
  const size_t kind = dice_.below(10);
  if (kind < 2) {
    const bool missing = !dice_.one_in(3);
    return {tested.name + (missing ? " IS NULL" : " IS NOT NULL"),
            [=](const ModelRow& row) { return row[tested.name].has_value() != missing; }};
  }
  if (kind < 4) {
    const bool in = kind == 2;
    const Condition first = sql_comparison(tested, in ? "=" : ">=");
    const Condition second = sql_comparison(tested, in ? "=" : "<=");
    return {fmt::format(fmt::runtime(in ? "{} IN ({}, {})" : "{} BETWEEN {} AND {}"), tested.name,
                        literal_of(first), literal_of(second)),
            joined_condition(first, in, second).truth};
  }
  if (kind > 4 || is_typed(tested)) return sql_comparison(tested, comparison());
  return like(tested);
}

Condition ConditionMaker::like(const TestColumn& tested) {
  std::string part = dice_.pick(Names{"", "a", "ab", "b", "0", "k1", "eedl", "NEEDLE"});
  // Half are long enough for an index of runs of letters, and are taken from the column's own
  // values.
  if (dice_.one_in(2))
    while (part.size() < 3) part = operand(tested);
  const bool anywhere = dice_.one_in(2);
  return on_cell(
      fmt::format("{} LIKE {}", tested.name, sql_quoted((anywhere ? "%" : "") + part + "%")),
      tested, [=](const std::string& cell) {
        return anywhere ? cell.contains(part) : cell.starts_with(part);
      });
}

Condition ConditionMaker::sql(size_t depth) {
  if (depth == 0 || dice_.one_in(4)) return sql_test();
  const Condition first = sql(depth - 1);
  if (dice_.one_in(6)) return negated_condition(first);
  const bool either = dice_.one_in(2);
  return joined_condition(first, either, sql(depth - 1));
}

Condition ConditionMaker::comparator(const TestColumn& column) {
  const size_t kind = is_typed(column) ? 0 : dice_.below(8);
  if (kind >= 6) {
    const bool wanted = !dice_.one_in(3);
    return on_cell(
        fmt::format("{}, '{}'", wanted ? "=" : "!=", kind == 6 ? "substring:B" : "regexstring:7$"),
        column, [=](const std::string& cell) {
          return (kind == 6 ? cell.contains('b') || cell.contains('B') : cell.ends_with('7')) ==
                 wanted;
        });
  }
  const bool prefix = kind >= 4;
  const std::string sign = comparison();
  const std::string value = operand(column);
  return on_cell(sign + ", " + filter_quoted((prefix ? "binaryprefix:" : "binary:") + value),
                 column, [=](const std::string& cell) {
                   return holds(sign, order_of(prefix ? cell.substr(0, value.size()) : cell, value,
                                               is_typed(column)));
                 });
}

Condition ConditionMaker::filter_test() {
  const TestColumn tested = column();
  if (tested.content == Content::row_key && dice_.one_in(2)) {
    const std::string prefix = operand(tested).substr(0, 2);
    return on_cell("PrefixFilter(" + filter_quoted(prefix) + ")", tested,
                   [=](const std::string& key) { return key.starts_with(prefix); });
  }
  const Condition test = comparator(tested);
  if (tested.content == Content::row_key) return {"RowFilter(" + test.text + ")", test.truth};
  const std::string flags = dice_.pick(Names{"", ", false, true", ", true, true", ", true, false"});
  const size_t colon = tested.name.find(':');
  return {fmt::format("SingleColumnValueFilter('{}', '{}', {}{})", tested.name.substr(0, colon),
                      tested.name.substr(colon + 1), test.text, flags),
          [truth = test.truth, passes_missing = !flags.starts_with(", true")](const ModelRow& row) {
            return truth(row).value_or(passes_missing);
          }};
}

Condition ConditionMaker::filter(size_t depth) {
  if (depth == 0 || dice_.one_in(4)) return filter_test();
  const Condition first = filter(depth - 1);
  const bool either = dice_.one_in(2);
  return joined_condition(first, either, filter(depth - 1));
}

}  // namespace sidekey::test
