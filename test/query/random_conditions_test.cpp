#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "test/support/awkward_table.h"

namespace sidekey::test {
namespace {

// In this order AND is the minimum and OR the maximum, as in SQL.
enum class Truth : uint8_t { no, unknown, yes };

Truth truth_of(bool holds) { return holds ? Truth::yes : Truth::no; }

// A condition's text, and what the model says of each row.
struct ModelCondition {
  std::string sql;
  std::vector<Truth> truths;
};

ModelCondition negated(ModelCondition condition) {
  condition.sql = "NOT (" + condition.sql + ")";
  for (Truth& truth : condition.truths)
    if (truth != Truth::unknown) truth = truth_of(truth == Truth::no);
  return condition;
}

ModelCondition joined(ModelCondition left, const std::string& word, const ModelCondition& right) {
  left.sql = fmt::format("({} {} {})", left.sql, word, right.sql);
  for (size_t row = 0; row < left.truths.size(); ++row) {
    Truth& truth = left.truths[row];
    truth = word == "AND" ? std::min(truth, right.truths[row]) : std::max(truth, right.truths[row]);
  }
  return left;
}

std::string in_quotes(const std::string& text) {
  std::string sql = "'";
  for (const char c : text) sql.append(c == '\'' ? 2 : 1, c);
  return sql + "'";
}

std::string spelt(const AwkwardColumn& column, const RankedValue& literal) {
  return column.quoted ? in_quotes(literal.text) : literal.text;
}

template <class Holds>
ModelCondition test_of(const AwkwardColumn& column, const std::string& sql, Holds holds) {
  ModelCondition condition{.sql = column.name + " " + sql};
  for (const RankedValue& cell : column.cells)
    condition.truths.push_back(cell.rank == missing_rank ? Truth::unknown : truth_of(holds(cell)));
  return condition;
}

ModelCondition is_null(const AwkwardColumn& column) {
  ModelCondition condition{.sql = column.name + " IS NULL"};
  for (const RankedValue& cell : column.cells)
    condition.truths.push_back(truth_of(cell.rank == missing_rank));
  return condition;
}

class Conditions {
 public:
  Conditions(const AwkwardTable& table, uint32_t seed) : table_(table), random_(seed) {}

  // Leans towards what an index on `key` can narrow: some columns pinned, and the next one free.
  ModelCondition about(const Words& key) {
    size_t free = random_() % key.size();
    ModelCondition condition = tree(table_.column(key[free]), 2);
    while (free-- > 0) condition = joined(pinned(table_.column(key[free])), "AND", condition);
    if (random_() % 4 != 0) return condition;
    const std::string word = pick(Words{"AND", "OR"});
    return joined(condition, word, tree(pick(table_.columns()), 1));
  }

 private:
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  ModelCondition tree(const AwkwardColumn& column, int depth) {
    const size_t shape = depth == 0 ? 0 : random_() % 5;
    if (shape < 2) return leaf(column);
    const ModelCondition first = tree(column, depth - 1);
    if (shape == 2) return negated(first);
    return joined(first, shape == 3 ? "AND" : "OR", tree(column, depth - 1));
  }

  ModelCondition pinned(const AwkwardColumn& column) {
    if (random_() % 6 == 0) return is_null(column);
    const RankedValue& one = pick(column.literals);
    const RankedValue& other = pick(column.literals);
    return test_of(
        column, fmt::format("IN ({}, {})", spelt(column, one), spelt(column, other)),
        [&](const RankedValue& cell) { return cell.rank == one.rank || cell.rank == other.rank; });
  }

  ModelCondition leaf(const AwkwardColumn& column) {
    const RankedValue& literal = pick(column.literals);
    const size_t shape = random_() % 8;
    if (shape == 0) return pinned(column);
    if (shape == 1) {
      const RankedValue& high = pick(column.literals);
      return test_of(column,
                     fmt::format("BETWEEN {} AND {}", spelt(column, literal), spelt(column, high)),
                     [&](const RankedValue& cell) {
                       return cell.rank >= literal.rank && cell.rank <= high.rank;
                     });
    }
    const bool text = column.type == "STRING";
    if (shape == 2 && text)
      return test_of(column, "LIKE " + in_quotes(literal.text + "%"),
                     [&](const RankedValue& cell) { return cell.text.starts_with(literal.text); });

    // Each sign is spelt by the orders that it accepts.
    const std::string sign = pick(Words{"=", "<>", "<", "<=", ">", ">="});
    const auto accepts = [&](std::strong_ordering order) {
      if (std::is_eq(order)) return sign.contains('=');
      return sign.contains(std::is_lt(order) ? '<' : '>');
    };
    if (shape == 3 && text)
      return test_of(column, sign + in_quotes(literal.text),
                     [&](const RankedValue& cell) { return accepts(cell.text <=> literal.text); });
    return test_of(column, sign + spelt(column, literal),
                   [&](const RankedValue& cell) { return accepts(cell.rank <=> literal.rank); });
  }

  const AwkwardTable& table_;
  std::mt19937 random_;
};

struct IndexShape {
  Words key;
  std::string option;
  std::string setting;
};

std::vector<IndexShape> index_shapes(const AwkwardTable& table) {
  std::vector<IndexShape> shapes{
      {{"text", "tail"}, "--split-keys", R"([\x01,\x01a,\x01a\x00,\x01\xFF])"},
      {{"tail", "text", "int"}, "--covered-all", "true"},
      {{"double", "long"}, "--split-keys", R"([\x01-0.0,\x01NaN])"},
      {{"long", "float"}, "--covered-family", "cf"},
      {{"digits", "huge"}, "--split-keys", R"([\x01-7,\x0110])"},
      {{"reading", "day"}, "--covered", "cf:[text],[money]"},
      {{"flag", "huge", "time"}, "--covered-all", "false"},
  };
  for (const AwkwardColumn& column : table.columns())
    shapes.push_back({{column.name}, "--covered", "cf:[id]"});
  return shapes;
}

std::string index_name(const IndexShape& shape) {
  return fmt::format("by_{}", fmt::join(shape.key, "_"));
}

void build(const Sandbox& sandbox, const std::vector<IndexShape>& shapes) {
  Words command{"build", "t"};
  for (const IndexShape& shape : shapes) {
    Words key = shape.key;
    std::ranges::replace(key, "digits", "digits->INTEGER");
    std::ranges::replace(key, "reading", "reading->DOUBLE");
    command.push_back(fmt::format("{}=>cf:[{}]", index_name(shape), fmt::join(key, "],[")));
    command.push_back(fmt::format("{}={}=>{}", shape.option, index_name(shape), shape.setting));
  }
  sandbox.ok(command);
}

}  // namespace

TEST_CASE("random conditions on awkward values match a model, by index and by scan") {
  constexpr uint32_t seed = 1;
  constexpr int rounds = 3;
  const Sandbox sandbox;
  const AwkwardTable table(sandbox, 2500, seed);
  const std::vector<IndexShape> shapes = index_shapes(table);
  build(sandbox, shapes);
  sandbox.ok({"verify", "t"});

  Conditions conditions(table, seed);
  for (int round = 0; round < rounds; ++round) {
    for (const IndexShape& shape : shapes) {
      const ModelCondition condition = conditions.about(shape.key);
      // The key's columns come from the entries, and `letter` mostly from the table.
      Words printed = shape.key;
      if (round % 2 == 1 && printed[0] != "letter") printed.emplace_back("letter");
      Lines expected;
      for (size_t row = 0; row < table.rows(); ++row)
        if (condition.truths[row] == Truth::yes) expected.push_back(table.csv_line(row, printed));
      sandbox.check_exact({"t", "--where", condition.sql, "--columns",
                           fmt::format("_row,{}", fmt::join(printed, ","))},
                          index_name(shape), expected);
    }
  }
}

}  // namespace sidekey::test
