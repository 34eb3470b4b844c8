// Seeded values of every type, extremes among them, as SQL for DuckDB. sidekey has no part in them.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace sidekey::test {

struct RandomColumn {
  std::string name;
  std::string type;         // As sidekey names it.
  std::string duckdb_type;  // As DuckDB does.
  std::vector<std::string> values;
};

std::vector<RandomColumn> random_columns(size_t rows, std::mt19937_64& random);

}  // namespace sidekey::test
