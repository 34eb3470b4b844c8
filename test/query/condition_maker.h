// Random cells, and random conditions on them, each with a meaning worked out without the product.
#pragma once

#include <random>

#include "test/support/mirrored_table.h"

namespace sidekey::test {

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  size_t below(size_t count) { return random_() % count; }
  bool one_in(size_t count) { return below(count) == 0; }
  template <class Choices>
  Choices::value_type pick(const Choices& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937 random_;
};

enum class Content : uint8_t { text, digits, whole, real, row_key };

struct TestColumn {
  std::string name;
  Content content = Content::text;  // Both text and digits are STRING.
};

// As sidekey prints it. For a row key, one of `key_count`.
std::string random_value(Dice& dice, Content content, size_t key_count);

struct Condition {
  std::string text;
  // Nothing stands for SQL's unknown.
  std::function<std::optional<bool>(const ModelRow&)> truth;
};

inline bool is_typed(const TestColumn& column) {
  return column.content == Content::whole || column.content == Content::real;
}

class ConditionMaker {
 public:
  // With a `key_count` of 0, no condition tests the row key.
  ConditionMaker(Dice& dice, std::vector<TestColumn> columns, size_t key_count)
      : dice_(dice), columns_(std::move(columns)), key_count_(key_count) {}

  Condition sql(size_t depth);
  // REQUIRES: a column that is not typed.
  Condition like(const TestColumn& tested);
  Condition filter(size_t depth);

 private:
  TestColumn column();
  std::string operand(const TestColumn& column);
  std::string comparison();
  Condition sql_test();
  Condition sql_comparison(const TestColumn& column, const std::string& sign);
  Condition filter_test();
  Condition comparator(const TestColumn& column);

  Dice& dice_;
  std::vector<TestColumn> columns_;
  size_t key_count_;
};

}  // namespace sidekey::test
