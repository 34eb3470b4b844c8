// Twins: load.capnp.
#pragma once

#include "jobs/job_kind.h"
#include "jobs/load/quoting.h"
#include "shared/model/spelling.h"

namespace sidekey {

// A user's file: uploaded to the store in parts, or where the worker's sources reach it.
struct InputFile {
  std::string name;  // As the user gave it; its ending tells the format.
  uint64_t bytes = 0;
  std::vector<DataFile> parts;
  std::string local_path;
  int64_t modified_ns = 0;  // Of the local file.
  bool headerless = false;
  // For a file or folder that only workers can see. A task lists it.
  std::string uri;
  std::string identity;
  std::string folder;  // Where it lies below the folder that the user named.
};

// Refuses what is not a regular file.
InputFile describe_local_file(const std::string& name);
// The file at `uri`, or the data files of that folder, named after `name`.
std::vector<InputFile> list_input(const std::string& name, const std::string& uri,
                                  Sources& sources);
// Refuses the file or folder at `uri` if a log in a folder above it says which rows count. `file`
// is it, or one of its files.
void require_outside_logs(const std::string& uri, const InputFile& file, Sources& sources);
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

// As LoadRequest::encoding, it takes cells as they are, UTF-8 or not.
constexpr std::string_view bytes_encoding = "bytes";

// What becomes of rows that may or may not be data.
enum class RowChoice : uint8_t { unsaid, skip, keep };

struct ColumnFamily {
  std::string column;
  std::string family;
};

struct LoadRequest {
  std::vector<InputFile> files;
  std::vector<std::string> key;
  std::string family;  // Empty for the table's only one, or else `cf`.
  std::map<std::string, Type> types;
  std::vector<std::string> null_texts;
  std::string delimiter;  // Empty to take it from the header.
  bool keep_last_duplicate = false;
  LoadMode mode = LoadMode::merge;
  std::vector<std::string> columns;    // If set, the files have no header.
  bool binary = false;                 // Typed cells are in Bytes.toBytes form.
  std::string encoding;                // Empty for UTF-8.
  uint64_t first_line = 0;             // 0 to find the header below any title.
  Spelling numbers = Spelling::plain;  // This and the next are plain to go by the cells.
  Spelling dates = Spelling::plain;
  RowChoice empty_rows = RowChoice::unsaid;
  RowChoice totals = RowChoice::unsaid;
  bool keeps_rejects = false;
  std::vector<std::string> families;  // A column named FAMILY:QUALIFIER goes to one of these.
  std::vector<ColumnFamily> column_families;
  bool ragged = false;  // Any row may end in more empty fields than the others.
  Quoting quoting = Quoting::unsaid;
  bool trusts_folders = false;  // A file's own column is passed over where its folder names it.
};

// Whether the files are those of HBase's ImportTsv, which have no quoting.
bool is_import_tsv(const LoadRequest& request);
inline Quoting quoting_of(const LoadRequest& request) {
  return is_import_tsv(request) ? Quoting::none : request.quoting;
}

// Adds one layer to a table, new or old: inspects each file for its columns' types, sorts the rows
// by key, writes them, and checks that they fit the table's indexes.
//
// Its output is lines: the number of rows loaded, then notes for the user, and then a JSON object
// for each row that was rejected.
const JobKind& load_kind();

}  // namespace sidekey
