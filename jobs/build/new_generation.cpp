#include "jobs/build/new_generation.h"

#include "indexes/new_columns.h"

namespace sidekey {

PutTable new_generation(const Planning& planning, const std::string& table, Schema schema,
                        Layer layer) {
  const auto before = planning.catalog.tables.find(table);
  Table made = before == planning.catalog.tables.end() ? Table{.name = table} : before->second;
  made.generation = made.version = layer.version = planning.catalog.revision + 1;
  made.schema = std::move(schema);
  made.layers.clear();
  if (layer.rows > 0) made.layers.push_back(std::move(layer));
  for (auto& [name, index] : made.indexes) {
    fit_to_schema(made.schema, index.def);
    index.data = {.time_ms = planning.time_ms, .split_keys = index.def.split_keys};
    if (index.state == IndexState::building)
      index = made_inactive(index, "the table was rewritten during its build");
  }
  return {.table = std::move(made)};
}

}  // namespace sidekey
