#pragma once

#include "query/nomination.h"
#include "query/query.h"

namespace sidekey {

// The same version and request give the same plan, so every page can make it afresh.
struct QueryPlan {
  TableView view;
  Predicate predicate;
  std::vector<ColumnDef> output;  // May hold row_key_column.
  Selection selection;            // What the predicate and the output need.
  KeyRange rows;                  // No row outside it matches.
  Nomination access;
  std::vector<PlanNote> notes;  // Only when the request asks for them.
};

// The plan points into `table`.
QueryPlan plan_query(FileCache& files, const Table& table, int64_t time_ms,
                     const QueryRequest& request);

}  // namespace sidekey
