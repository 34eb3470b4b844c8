#include "jobs/build/new_generation.h"

#include <algorithm>

#include "indexes/entries/key_column.h"
#include "indexes/index_kind.h"
#include "jobs/build/segment_job.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

void follow_type(const Schema& schema, const IndexDef& index, ColumnDef& column) {
  const auto found = std::ranges::find(schema.columns, column.name, &ColumnDef::name);
  if (found != schema.columns.end())
    column.type = found->type;
  else if (!schema.open && column != file_column)
    refuse(
        "index {} needs the column {}, which the table would no longer have; drop the index first",
        quote(index.name), quote(column.name));
}

void follow_schema(const Schema& schema, IndexDef& index) {
  const Type leading = index.key.empty() ? Type() : key_type(index.key[0]);
  for (KeyColumn& key : index.key) {
    const Type before = key.column.type;
    follow_type(schema, index, key.column);
    if (key.declared == before || !can_be_indexed_as(key.column.type, key.declared))
      key.declared = key.column.type;
  }
  for (ColumnDef& column : index.stored.columns) follow_type(schema, index, column);
  for (ColumnDef& column : index.layout.columns) follow_type(schema, index, column);
  if (ColumnDef chosen = index.partitions.column; !chosen.name.empty()) {
    follow_type(schema, index, chosen);
    if (chosen != index.partitions.column)
      refuse("index {} is on partitions of {}, whose type would change; drop the index first",
             quote(index.name), quote(chosen.name));
  }
  kind_of(index).fit_to_types(index);
  if (!index.key.empty() && key_type(index.key[0]) != leading) index.split_keys.clear();
}

}  // namespace

PutTable new_generation(const Planning& planning, const std::string& table, Schema schema,
                        Layer layer) {
  const auto before = planning.catalog.tables.find(table);
  Table made = before == planning.catalog.tables.end() ? Table{.name = table} : before->second;
  made.generation = made.version = layer.version = planning.catalog.revision + 1;
  made.schema = std::move(schema);
  made.layers.clear();
  if (layer.rows > 0) made.layers.push_back(std::move(layer));
  for (auto& [name, index] : made.indexes) {
    follow_schema(made.schema, index.def);
    index.data = {.time_ms = planning.time_ms, .split_keys = index.def.split_keys};
    if (index.state == IndexState::building)
      index = made_inactive(index, "the table was rewritten during its build");
  }
  return {.table = std::move(made)};
}

}  // namespace sidekey
