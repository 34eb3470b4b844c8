#include "query/plan.h"

#include <algorithm>

#include "indexes/global/entry_decoder.h"
#include "indexes/global/narrowing.h"
#include "query/where.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

void choose_output(const Table& table, const QueryRequest& request, QueryPlan& plan) {
  if (request.columns.empty()) {
    plan.output = table.schema.columns;
    for (const Family& family : table.schema.families)
      select_family(plan.selection, table.schema, family.name);
    // When every column has a position, there is nothing left to find by name.
    if (plan.selection.columns.size() == plan.output.size()) plan.selection.families.clear();
  }
  for (const std::string& name : request.columns) {
    const ColumnDef column =
        name == row_key_name ? ColumnDef{.name = name} : find_column(table, name);
    if (std::ranges::contains(plan.output, column))
      refuse("column {} is asked for twice", quote(name));
    plan.output.push_back(column);
    if (name != row_key_name) select_column(plan.selection, column);
  }
}

void use(const Index& index, Narrowing narrowing, QueryPlan& plan) {
  plan.index = &index;
  plan.ranges = std::move(narrowing.ranges);
  plan.covered = covers(index.def, plan.selection);
}

bool is_usable(const Index& index, const Table& table) {
  return index.state == IndexState::active && index.data.version == table.version;
}

void choose_index(const Table& table, QueryPlan& plan) {
  std::tuple<size_t, bool, bool> best;
  for (const auto& [name, index] : table.indexes) {
    if (!is_usable(index, table)) continue;
    Narrowing narrowing = narrow(index.def, plan.predicate);
    const std::tuple merit(narrowing.equal_columns, narrowing.ranged,
                           covers(index.def, plan.selection));
    if (!narrowing.narrows() || merit <= best) continue;
    best = merit;
    use(index, std::move(narrowing), plan);
  }
}

}  // namespace

QueryPlan plan_query(const Table& table, const QueryRequest& request) {
  QueryPlan plan{.predicate = parse_where(table, request.where)};
  choose_output(table, request, plan);
  select_columns_of(plan.predicate, plan.selection);
  if (!request.use_index.empty()) {
    const Index& index = find_index(table, request.use_index);
    if (!is_usable(index, table))
      refuse("index {} is {}, so it cannot be used", quote(index.def.name),
             state_name(index.state));
    use(index, narrow(index.def, plan.predicate), plan);
  } else if (!request.no_index) {
    choose_index(table, plan);
  }
  return plan;
}

}  // namespace sidekey
