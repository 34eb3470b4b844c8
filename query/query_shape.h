#pragma once

#include "query/plan.h"
#include "shared/model/insight.h"

namespace sidekey {

// What the master records of a query. It holds no literal.
QueryShape shape_of(const QueryPlan& plan, const QueryRequest& request);

}  // namespace sidekey
