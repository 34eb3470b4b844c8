#pragma once

#include "query/query_call.h"

namespace sidekey {

// Takes the listing that is a query's version of an attached table, and works out what there is to
// read. The cursors carry all that later pages need to know of that listing.
std::vector<QueryCursor> plan_attached_work(const QueryCall& call, const Attachment& table);

}  // namespace sidekey
