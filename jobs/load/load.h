// Twins: load.capnp.
#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// A user's file: uploaded to the store in parts, or where the worker's sources reach it.
struct InputFile {
  std::string name;  // As the user gave it; its ending tells the format.
  uint64_t bytes = 0;
  std::vector<DataFile> parts;
  std::string local_path;
  int64_t modified_ns = 0;  // Of the local file.
  bool headerless = false;
  // For a file that only workers can see. The task that inspects it finds its identity and size.
  std::string uri;
  std::string identity;
};

// Refuses what is not a regular file.
InputFile describe_local_file(const std::string& name);
// Fills in the size and identity of a file that has a uri.
void look_up(InputFile& file, Sources& sources);
// Refuses a local file that is no longer as it was described.
void require_unchanged(const InputFile& file);

// What a load does to a table that has rows.
enum class LoadMode : uint8_t {
  merge,  // Cell by cell; refused where rows are numbered, as it could mean either of the others.
  append,
  replace,
};

// Among LoadRequest::columns, the one that is the row key.
constexpr std::string_view hbase_row_key = "HBASE_ROW_KEY";

struct LoadRequest {
  std::vector<InputFile> files;
  std::vector<std::string> key;
  std::string family;  // Empty for the table's only one, or else `cf`.
  std::map<std::string, Type> types;
  std::vector<std::string> null_texts;
  std::string delimiter;  // Empty to take it from the header.
  bool keep_last_duplicate = false;
  LoadMode mode = LoadMode::merge;
  std::vector<std::string> columns;  // If set, the files are HBase's: no header, and no quoting.
  bool binary = false;               // Typed cells are in Bytes.toBytes form.
};

// Adds one layer to a table, new or old: inspects each file for its columns' types, sorts the rows
// by key, writes them, and checks that they fit the table's indexes.
const JobKind& load_kind();

}  // namespace sidekey
