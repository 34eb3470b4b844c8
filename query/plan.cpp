#include "query/plan.h"

#include <algorithm>

#include "query/condition_parser.h"
#include "query/hbase_filter.h"
#include "query/where.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"
#include "shared/model/value_set.h"
#include "shared/table/layer_keys.h"

namespace sidekey {
namespace {

Predicate whole_condition(const Table& table, const QueryRequest& request) {
  Predicate all;
  for (Predicate part : {parse_where(table, request.where, request.parameters),
                         parse_hbase_filter(table, request.filter)})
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
      const ColumnDef column = name == row_key_name ? row_key_column : find_column(table, name);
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
    if (!by_name)
      selection.columns.push_back(column);
    else if (!std::ranges::contains(selection.families, family_of(column.name)))
      select_family(selection, table.schema, std::string(family_of(column.name)));
  }
  return selection;
}

KeyRange row_range(const Predicate& predicate) {
  const ValueSet keys = combine_leaves(predicate, [](const Predicate& leaf) {
    return leaf.column == row_key_column && leaf.kind == Predicate::Kind::compare &&
                   !leaf.literal.number
               ? accepted_values(leaf)
               : ValueSet::everything();
  });
  // An empty end is no bound, so a range that holds nothing is written with another key.
  if (keys.intervals.empty() || keys.intervals.back().end == Point())
    return {.start = "-", .end = "-"};
  return {.start = keys.intervals.front().start.bytes, .end = keys.intervals.back().end.bytes};
}

double share_of_table(FileCache& files, const TableView& view, const KeyRange& rows) {
  if (rows == KeyRange()) return 1;
  return std::min(0.99, static_cast<double>(rows_near(files, view, rows)) /
                            static_cast<double>(view.stored_rows() + 1));
}

}  // namespace

QueryPlan plan_query(FileCache& files, const Table& table, int64_t time_ms,
                     const QueryRequest& request) {
  QueryPlan plan{.view = TableView::of(table, time_ms),
                 .predicate = whole_condition(table, request),
                 .output = output_columns(table, request)};
  plan.selection = selection_for(table, plan.output);
  select_columns_of(plan.predicate, plan.selection);
  plan.rows = row_range(plan.predicate);

  const AccessQuestion question{.table = table,
                                .view = plan.view,
                                .predicate = plan.predicate,
                                .selection = plan.selection,
                                .may_cover = request.shape != ResultShape::cells,
                                .scan_share = share_of_table(files, plan.view, plan.rows)};
  std::string_view order;
  if (!request.use_index.empty()) {
    plan.access = force_index(question, find_index(table, request.use_index));
    order = "--use-index";
  } else if (request.no_index) {
    order = "--no-index";
  } else {
    plan.access = choose_access(question);
  }
  if (request.explain) plan.notes = explain_access(question, plan.access, order);
  return plan;
}

}  // namespace sidekey
