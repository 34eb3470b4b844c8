#pragma once

#include "client/client.h"

namespace sidekey {

// Gives `take` one of the table's files, as a worker reads it, and then throws unless that was what
// was written. The client must hold the table at its revision.
void fetch_file(Client& client, const Table& table, const DataFile& file,
                const std::function<void(std::string_view)>& take);

}  // namespace sidekey
