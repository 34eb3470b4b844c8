#pragma once

#include "client/client.h"
#include "tables/table_snapshot.h"

namespace sidekey {

// Empty for a table whose changes are all in the catalog. It is also empty, after a notice, for a
// table whose files cannot be listed.
Coverage read_coverage(Client& client, const Table& table, bool count_rows);

// Whether the index is of the table's rows as they are now.
bool is_in_sync(const Table& table, const Index& index, const Coverage& coverage);

}  // namespace sidekey
