#pragma once

#include "query/query.h"
#include "shared/model/predicate.h"

namespace sidekey {

// The same table and request give the same plan, so every page can make it afresh.
struct QueryPlan {
  Predicate predicate;
  std::vector<ColumnDef> output;  // The row key is the one named row_key_name.
  Selection selection;            // What the predicate and the output need.
  const Index* index = nullptr;   // Null for a scan.
  std::vector<KeyRange> ranges;   // Of the index.
  bool covered = false;
};

QueryPlan plan_query(const Table& table, const QueryRequest& request);

}  // namespace sidekey
