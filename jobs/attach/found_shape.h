// The columns of an attached table, as its files and folders reveal them. Twins: attach.capnp.
#pragma once

#include "jobs/attach/attach.h"
#include "jobs/load/inference.h"

namespace sidekey {

struct FoundColumn {
  std::string name;
  std::optional<Type> type;  // None while it has been missing everywhere.
  std::string file;          // One in which it has that type.
};

struct FoundPartition {
  std::string name;
  TypeEvidence evidence;
};

struct FoundShape {
  std::vector<FoundColumn> columns;  // In the order in which they were first seen.
  std::vector<FoundPartition> partitions;
  uint64_t files = 0;
  uint64_t rows = 0;
  uint64_t bytes = 0;
};

// Joins columns by name, each in a type that holds the values of both sides. Refuses one that has
// none, unless the request gives its type.
void merge_shapes(FoundShape& all, const FoundShape& more, const AttachRequest& request);

// A partition takes the place of a file's column of the same name.
Attachment settle_attachment(const FoundShape& shape, const AttachRequest& request);

}  // namespace sidekey
