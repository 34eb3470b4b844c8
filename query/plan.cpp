#include "query/plan.h"

#include <algorithm>
#include <cmath>

#include "indexes/new_columns.h"
#include "query/hbase_filter.h"
#include "query/sql/binder.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/expression/value_set.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

Predicate whole_condition(const Table& table, const QueryRequest& request) {
  Predicate all;
  for (Predicate part :
       {bind_condition(table, request.where), parse_hbase_filter(table, request.filter)})
    if (part.is_leaf() || !part.children.empty()) all.children.push_back(std::move(part));
  for (const RowBound& bound : request.row_bounds)
    all.children.push_back(
        compare_row_key(table.schema, bound.comparison, bound.key, bound.prefix));
  return all.children.size() == 1 ? std::move(all.children[0]) : std::move(all);
}

// As in HBase, a family's name stands for all its columns, and a column may be named twice.
std::vector<ColumnDef> hbase_columns(const Table& table, const std::vector<std::string>& names) {
  for (const std::string& name : names) require_family(table, family_of(name));
  std::vector<ColumnDef> columns;
  for (const ColumnDef& column : table.schema.columns)
    if (names.empty() || std::ranges::contains(names, column.name) ||
        std::ranges::contains(names, family_of(column.name)))
      columns.push_back(column);
  std::ranges::sort(columns, {}, [](const ColumnDef& column) {
    return std::pair(family_of(column.name), qualifier_of(column.name));
  });
  return columns;
}

std::vector<ColumnDef> output_columns(const Table& table, const QueryRequest& request) {
  if (request.shape == ResultShape::count) return {};
  std::vector<ColumnDef> output;
  if (request.shape == ResultShape::cells) {
    output = hbase_columns(table, request.columns);
  } else if (request.columns.empty()) {
    output = table.schema.columns;
  } else {
    for (const std::string& name : request.columns) {
      const LetterCase letters =
          std::ranges::contains(request.quoted_columns, name) ? LetterCase::exact : LetterCase::any;
      const ColumnDef column =
          name == row_key_name ? row_key_column : find_column(table, name, letters);
      if (std::ranges::contains(output, column))
        refuse("column {} is asked for twice", quote(name));
      output.push_back(column);
    }
    return output;
  }
  // Where no column holds the key, rows could not be told apart without it.
  if (request.shape == ResultShape::cells ||
      std::ranges::contains(table.schema.key, row_key_column))
    output.insert(output.begin(), row_key_column);
  return output;
}

Selection selection_for(const Table& table, const std::vector<ColumnDef>& output) {
  Selection selection;
  const bool by_name = output.size() > narrow_columns_max;
  for (const ColumnDef& column : output) {
    if (column == row_key_column) continue;
    if (!by_name || column == file_column)
      select_column(selection, column);
    else if (!std::ranges::contains(selection.families, family_of(column.name)))
      select_family(selection, table.schema, std::string(family_of(column.name)));
  }
  return selection;
}

KeyRange row_range(const Predicate& predicate) {
  const ValueSet keys = combine_leaves(predicate, [](const Predicate& leaf) {
    return leaf.column == row_key_column && leaf.kind == Predicate::Kind::compare &&
                   !text_compared_as(leaf)
               ? accepted_values(leaf)
               : ValueSet::everything();
  });
  // An empty end is no bound, so a range that holds nothing is written with another key.
  if (keys.intervals.empty() || keys.intervals.back().end == Point())
    return {.start = "-", .end = "-"};
  return {.start = keys.intervals.front().start.bytes, .end = keys.intervals.back().end.bytes};
}

void use_only(const AccessQuestion& question, const Index& index, QueryPlan& plan) {
  if (index.state != IndexState::active)
    refuse("index {} is {}, so it cannot be used", quote(index.def.name), state_name(index.state));
  if (kind_of(index.def).as_entries() != nullptr) {
    plan.access = force_index(question, index);
    return;
  }
  plan.zones = choose_zones(question, &index);
  if (!plan.zones)
    refuse("index {} cannot be used: {}", quote(index.def.name),
           explain_zones(question, index, false, {}).reason);
}

void choose_indexes(AccessQuestion& question, QueryPlan& plan) {
  plan.zones = choose_zones(question);
  question.scan_prunes = plan.zones || plan.table->prunes_by(plan.predicate);
  plan.access = choose_access(question);
  const bool fetches_rows = !plan.access.uses.empty() && plan.table->traits().fetches_single_rows;
  if (plan.access.covered || fetches_rows) plan.zones.reset();
}

std::vector<PlanNote> explain(const AccessQuestion& question, const QueryPlan& plan,
                              std::string_view order) {
  std::string instead = order.empty() ? "" : fmt::format("{} was given", order);
  std::vector<PlanNote> notes = explain_access(question, plan.access, instead);
  if (order.empty() && !plan.zones && !plan.access.uses.empty())
    instead = plan.access.uses[0].index->def.name + " finds the rows themselves";
  const std::vector<const Index*> used = plan.indexes();
  for (const auto& [name, index] : question.table.indexes)
    if (kind_of(index.def).as_zones() != nullptr)
      notes.push_back(explain_zones(question, index, std::ranges::contains(used, &index), instead));
  notes.push_back(
      {.path = "(scan)",
       .used = used.empty(),
       .reason = fmt::format("about {:.0f} rows",
                             std::ceil(question.scan_share * static_cast<double>(question.rows)))});
  std::ranges::stable_partition(notes, &PlanNote::used);
  return notes;
}

}  // namespace

QueryPlan plan_query(FileCache& files, const Table& in_catalog, int64_t time_ms,
                     const QueryRequest& request) {
  QueryPlan plan{.pin = request.piece ? request.piece->pin : QueryPin()};
  CurrentTable current = current_table(files, in_catalog, time_ms, plan.pin.version);
  plan.changed = std::move(current.changed);
  plan.table = std::move(current.snapshot);
  plan.pin.version = std::move(current.version);
  const Table& table = plan.changed ? *plan.changed : in_catalog;
  plan.predicate = whole_condition(table, request);
  plan.output = output_columns(table, request);
  plan.selection = selection_for(table, plan.output);
  select_columns_of(plan.predicate, plan.selection);
  plan.rows = row_range(plan.predicate);

  plan.test = value_test(plan.predicate);

  AccessQuestion question{
      .table = table,
      .snapshot = *plan.table,
      .predicate = plan.predicate,
      .test = plan.test,
      .selection = plan.selection,
      .may_cover = request.shape != ResultShape::cells,
      .rows = plan.table->likely_rows(),
      .scan_share = plan.rows == KeyRange() ? 1 : plan.table->share_of_rows(files, plan.rows)};
  question.unseen_files = [&](const Index& index) {
    const auto [unseen, fresh] = plan.pin.unseen.try_emplace(index.def.name);
    if (fresh && !request.piece)
      unseen->second = plan.table->unseen_files(files, index, plan.predicate);
    return unseen->second;
  };
  select_columns_of(plan.predicate, question.tested);
  std::string_view order;
  if (!request.use_index.empty()) {
    use_only(question, find_index(table, request.use_index), plan);
    order = SETTING("use-index");
  } else if (request.no_index) {
    order = SETTING("no-index");
  } else {
    choose_indexes(question, plan);
  }
  if (request.explain) plan.notes = explain(question, plan, order);
  return plan;
}

std::vector<const Index*> QueryPlan::indexes() const {
  std::vector<const Index*> used = zones ? indexes_of(*zones) : std::vector<const Index*>();
  for (const AccessPath& use : access.uses)
    if (!std::ranges::contains(used, use.index)) used.push_back(use.index);
  return used;
}

}  // namespace sidekey
