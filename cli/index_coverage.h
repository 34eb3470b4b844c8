#pragma once

#include "cli/client.h"
#include "query/coverage.h"

namespace sidekey {

// Empty for a table that is not attached, and, with a message, for one that cannot be listed.
Coverage read_coverage(Client& client, const Table& table, bool count_rows);

// Whether the index is of the table's rows as they are now.
bool is_in_sync(const Table& table, const Index& index, const Coverage& coverage);

}  // namespace sidekey
