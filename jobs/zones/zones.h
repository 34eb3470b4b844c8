// Twins: zones.capnp.
#pragma once

#include <variant>

#include "jobs/job_kind.h"

namespace sidekey {

// A statement's WHERE, as it was typed. With no column, there was none.
struct PartitionFilter {
  std::string column;
  std::vector<std::string> values;
};

// Giving an index's own definition again, with other partitions, adds those to it.
struct CreateZoneIndex {
  std::string name;
  IndexKind kind = IndexKind::bloom;
  std::string column;
  std::map<std::string, std::string> properties;
  PartitionFilter partitions;
  bool if_not_exists = false;
  std::string user;
};

// The index goes with its last partition.
struct DropPartitions {
  std::string name;
  PartitionFilter partitions;
};

using ZoneRequest = std::variant<CreateZoneIndex, DropPartitions>;

// Makes a BLOOM, MINMAX, BITMAP or BTREE index, or changes the partitions that it is for.
const JobKind& zone_index_kind();

}  // namespace sidekey
