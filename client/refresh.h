// Bringing the catalog and the indexes up to date with a table that another program writes.
#pragma once

#include "client/client.h"

namespace sidekey {

// Call before a job that names columns. A query always sees an attached table's current columns,
// but the master knows only those in the catalog. It does nothing for any other table.
void refresh_columns(Client& client, const std::string& table);

// Starts a job for each of the named indexes, or with none, for each built one.
std::vector<JobStatus> start_updates(Client& client, const std::string& table,
                                     const std::vector<std::string>& names);

}  // namespace sidekey
