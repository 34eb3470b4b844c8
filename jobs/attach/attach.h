#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// Twin: attach.capnp.
struct AttachRequest {
  std::string uri;                    // For the workers' Sources.
  std::map<std::string, Type> types;  // In place of what the files and folders say.
  bool trusts_folders = false;  // A file's own column is passed over where its folder names it.
};

// Registers Parquet or ORC files as a table: lists them, and reads their footers for the columns.
// Attaching the same files again brings the columns up to date. Its output is notes for the user.
const JobKind& attach_kind();

}  // namespace sidekey
