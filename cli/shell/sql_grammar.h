// Reads the SQL statements that change something, and runs none of them.
#pragma once

#include <string>

#include "cli/select.h"
#include "jobs/zones/zones.h"
#include "shared/base/scanner.h"
#include "shared/rpc/messages.h"

namespace sidekey {

struct Insertion {
  SqlName table;
  Write write;
};

struct IndexCreation {
  SqlName table;
  CreateZoneIndex create;
};

// These two take a scanner that has passed the statement's verb.
IndexCreation read_create_index(Scanner& in);
Insertion read_insert(Scanner& in);

bool accept_if_exists(Scanner& in);
std::string read_index_name(Scanner& in);
// A WHERE that names partitions, if one is next.
PartitionFilter read_partitions(Scanner& in);

}  // namespace sidekey
