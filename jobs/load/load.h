// Twins: load.capnp.
#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// A user's file: uploaded to the store in parts, or at a path that the worker can open.
struct InputFile {
  std::string name;  // As the user gave it; its ending tells the format.
  uint64_t bytes = 0;
  std::vector<DataFile> parts;
  std::string local_path;
  int64_t modified_ns = 0;  // Of the local file.
};

// Refuses what is not a regular file.
InputFile describe_local_file(const std::string& name);
// Refuses a local file that is no longer as it was described.
void require_unchanged(const InputFile& file);

struct LoadRequest {
  std::vector<InputFile> files;
  std::vector<std::string> key;
  std::string family;
  std::map<std::string, Type> types;
  std::vector<std::string> null_texts;
  std::string delimiter;  // Empty to take it from the header.
  bool keep_last_duplicate = false;
};

// Creates a table in three phases: inspect each file for its columns' types, sort its rows by key,
// and write them as one layer.
const JobKind& load_kind();

}  // namespace sidekey
