// How a user asks for an index of each kind, on any table.
#pragma once

#include "test/simulation/client.h"

namespace sidekey::sim {

struct IndexRecipe {
  std::string name;
  std::string label;   // What the tally calls indexes of its kind.
  std::string column;  // The one whose conditions it serves best.
  Submit build;
};

// Each takes columns by their full names, as in cf:a.
IndexRecipe global_index_recipe(const std::string& table, const std::string& column);
// It is of a random zone kind. REQUIRES: the column holds text, which every kind takes.
IndexRecipe zone_index_recipe(World& world, const std::string& table, const std::string& column);
// It is sorted by the first column, and sharded at random.
IndexRecipe table_index_recipe(World& world, const std::string& table,
                               const std::vector<std::string>& columns);

bool is_zone_index_name(const std::string& name);

}  // namespace sidekey::sim
