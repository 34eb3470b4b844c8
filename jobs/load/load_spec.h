#pragma once

#include "formats/input/file_shape.h"
#include "jobs/load/load.h"

namespace sidekey {

// The job's spec. Twin: load.capnp.
struct LoadSpec {
  LoadRequest request;
  std::optional<Schema> before;  // If the table exists.
  int64_t last_row_number = 0;   // Numbered rows follow it.
};

FileTask file_task(const LoadSpec& spec, const FoundFile& found, TaskContext& context);

}  // namespace sidekey
