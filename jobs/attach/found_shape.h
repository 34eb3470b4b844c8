// The columns of an attached table, as its files and folders reveal them. Twins: attach.capnp.
#pragma once

#include "formats/input/found_column.h"
#include "formats/input/inference.h"
#include "jobs/attach/attach.h"

namespace sidekey {

struct FoundPartition {
  std::string name;
  TypeEvidence evidence;
};

// Each spelling of a name stands by itself, until the last file has shown which are one column.
struct FoundShape {
  std::vector<FoundColumn> columns;  // In the order in which they were first seen.
  std::vector<FoundPartition> partitions;
  uint64_t files = 0;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  std::vector<std::string> twins;  // Names beside which one file has another like them.
};

// Of one file in `folder`. Refuses it if it has cells that the folder's name contradicts.
FoundShape shape_of_file(ColumnarFile& file, std::string_view folder, const AttachRequest& request);
void merge_shapes(FoundShape& all, const FoundShape& more);

// Adds a line to `notes` for each thing that the user might not expect.
Attachment settle_attachment(const FoundShape& found, const AttachRequest& request,
                             std::string& notes);

}  // namespace sidekey
