#include "query/query_shape.h"

#include <algorithm>

#include "shared/model/schema.h"

namespace sidekey {

QueryShape shape_of(const QueryPlan& plan, const QueryRequest& request) {
  QueryShape shape{.all_columns = request.shape != ResultShape::count && request.columns.empty()};
  Selection tested;
  select_columns_of(plan.predicate, tested);
  for (const ColumnDef& column : tested.columns) {
    const ValueSet values = values_required(plan.test, column.name);
    // Whole numbers in a short range could be listed, but the next query's range may be longer.
    const bool listed = std::ranges::all_of(values.intervals,
                                            [&](const Interval& each) {
                                              return each.end.word <= each.start.word + 2;
                                            }) &&
                        listed_cells(column.type, values);
    if (listed)
      shape.equal.push_back(column.name);
    else if (values.intervals.front().start != Interval().start ||
             values.intervals.back().end != Interval().end)
      shape.range.push_back(column.name);
    else
      shape.other.push_back(column.name);
  }
  for (const ColumnDef& column : plan.output)
    if (!shape.all_columns && column != row_key_column) shape.output.push_back(column.name);
  for (auto* names : {&shape.equal, &shape.range, &shape.other, &shape.output})
    std::ranges::sort(*names);
  return shape;
}

}  // namespace sidekey
