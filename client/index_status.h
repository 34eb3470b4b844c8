#pragma once

#include "client/client.h"
#include "client/listing.h"

namespace sidekey {

// The rows of SHOW INDEX.
Listing list_index_statuses(Client& client, std::span<const Table> tables);

}  // namespace sidekey
