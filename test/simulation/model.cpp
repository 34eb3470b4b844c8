#include "test/simulation/model.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace sidekey::sim {
namespace {

constexpr int64_t row_count = 48;
constexpr int64_t distinct_values = 8;

TextRow as_text(int64_t id, const Row& row) {
  return {std::to_string(id), row.a ? std::to_string(*row.a) : "", row.b.value_or("")};
}

}  // namespace

Rows make_rows(uint64_t variant) {
  std::mt19937_64 random(variant);
  Rows rows;
  for (int64_t id = 0; id < row_count; ++id) {
    Row& row = rows[id];
    if (random() % 6 != 0) row.a = random() % distinct_values;
    if (random() % 6 != 0) row.b = fmt::format("v{}", random() % distinct_values);
  }
  return rows;
}

std::vector<std::string> csv_files(const Rows& rows) {
  std::vector<std::string> files(2, "id,a,b\n");
  for (const auto& [id, row] : rows)
    files[id % files.size()] += fmt::format("{}\n", fmt::join(as_text(id, row), ","));
  return files;
}

Condition random_condition(World& world) {
  const auto number = static_cast<int64_t>(world.below(distinct_values));
  const std::string text = fmt::format("v{}", world.below(distinct_values));
  const std::vector<Condition> conditions{
      {.sql = fmt::format("a = {}", number), .matches = [=](auto& row) { return row.a == number; }},
      {.sql = fmt::format("a >= {}", number),
       .matches = [=](auto& row) { return row.a >= number; }},
      {.sql = "a IS NULL", .matches = [](auto& row) { return !row.a; }},
      {.sql = fmt::format("b <= '{}'", text),
       .matches = [=](auto& row) { return row.b && row.b <= text; }},
      {.sql = fmt::format("b = '{}' AND a > {}", text, number),
       .matches = [=](auto& row) { return row.b == text && row.a > number; }},
  };
  return conditions[world.below(conditions.size())];
}

std::vector<TextRow> expected_rows(const Rows& rows, const Condition& condition) {
  std::vector<TextRow> matching;
  for (const auto& [id, row] : rows)
    if (condition.matches(row)) matching.push_back(as_text(id, row));
  std::ranges::sort(matching);
  return matching;
}

}  // namespace sidekey::sim
