#include "test/simulation/index_recipes.h"

#include <array>

#include "indexes/requests.h"
#include "indexes/zones/zone_kind.h"
#include "jobs/build/build.h"
#include "jobs/build/table_index.h"
#include "shared/codec/wire.h"
#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

const std::string zone_index_prefix = "zones_";

// Each suits the simulation's columns, which hold text.
std::string random_zone_kind(World& world) {
  const std::vector<std::string> kinds = zone_kind_names();
  return kinds[world.below(kinds.size())];
}

std::string without_family(const std::string& column) {
  return column.substr(column.find(':') + 1);
}

}  // namespace

IndexRecipe global_index_recipe(const std::string& table, const std::string& column) {
  const std::string name = "by_" + without_family(column);
  BuildRequest request;
  request.specs.indexes =
      fmt::format("{}=>{}:[{}]", name, column.substr(0, column.find(':')), without_family(column));
  return {.name = name,
          .label = "global index",
          .column = column,
          .build = make_submit("build", encode(request), table)};
}

IndexRecipe zone_index_recipe(World& world, const std::string& table, const std::string& column) {
  const CreateZoneIndex create{.name = zone_index_prefix + without_family(column),
                               .kind = random_zone_kind(world),
                               .column = column};
  return {.name = create.name,
          .label = "zone index",
          .column = column,
          .build = make_submit("zone-index", encode(ZoneRequest(create)), table)};
}

IndexRecipe table_index_recipe(World& world, const std::string& table,
                               const std::vector<std::string>& columns) {
  const TableIndexRequest request{.name = "sorted",
                                  .columns = columns,
                                  .sort_by = {columns[0]},
                                  .shard_by = world.chance(0.7) ? columns[0] : "",
                                  .shards = static_cast<uint32_t>(1 + world.below(3))};
  return {.name = request.name,
          .label = "table index",
          .column = columns[0],
          .build = make_submit("table-index", encode(request), table)};
}

bool is_zone_index_name(const std::string& name) { return name.starts_with(zone_index_prefix); }

}  // namespace sidekey::sim
