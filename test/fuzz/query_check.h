#pragma once

#include "query/query.h"

namespace sidekey::fuzz {

// Plans the request, which may refuse it, and evaluates it on the sample's rows. Whatever narrows a
// query must keep every row that matches.
void check_query(const Table& table, const QueryRequest& request);

}  // namespace sidekey::fuzz
