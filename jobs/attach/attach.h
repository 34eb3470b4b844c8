#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Twin: attach.capnp.
struct AttachRequest {
  std::string uri;                    // For the workers' Sources.
  std::map<std::string, Type> types;  // In place of what the files and folders say.
};

// Registers Parquet or ORC files as a table: lists them, and reads their footers for the columns.
// Attaching the same files again brings the columns up to date.
const JobKind& attach_kind();

}  // namespace sidekey
