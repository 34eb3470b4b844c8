#pragma once

#include "query/plan.h"

namespace sidekey {

// Fills one page. The first page cuts the query into pieces, reads those that are best read at
// once, and hands back the others. A scan is cut up for `threads` to share.
void fill_page(FileCache& files, const QueryPlan& plan, const QueryRequest& request,
               uint32_t threads, QueryPage& page);

}  // namespace sidekey
