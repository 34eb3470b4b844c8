// What the table holds and what queries must answer, worked out with none of the product's code.
#pragma once

#include "test/simulation/client.h"

namespace sidekey::sim {

inline const std::string table_name = "t";

struct Row {
  std::optional<int64_t> a;
  std::optional<std::string> b;
};

using Rows = std::map<int64_t, Row>;  // By the key column, `id`.

struct Condition {
  std::string sql;
  std::function<bool(const Row&)> matches;
};

Rows make_rows(uint64_t variant);
// Two CSV files, whose keys interleave.
std::vector<std::string> csv_files(const Rows& rows);

Condition random_condition(World& world);
// The columns id, a and b, as Client::query gives them.
std::vector<TextRow> expected_rows(const Rows& rows, const Condition& condition);

}  // namespace sidekey::sim
