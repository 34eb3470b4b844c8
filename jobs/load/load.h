// Twins: load.capnp.
#pragma once

#include "formats/input/input_file.h"
#include "formats/input/read_options.h"
#include "jobs/job_kind.h"
#include "shared/model/spelling.h"

namespace sidekey {

// What a load does to a table that has rows.
enum class LoadMode : uint8_t {
  merge,  // Cell by cell; refused where rows are numbered, as it could mean either of the others.
  append,
  replace,
};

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

// Whether the files are those of HBase's ImportTsv.
bool is_import_tsv(const LoadRequest& request);

// Adds one layer to a table, new or old: inspects each file for its columns' types, sorts the rows
// by key, writes them, and checks that they fit the table's indexes.
//
// Its output is lines: the number of rows loaded, then notes for the user, and then a JSON object
// for each row that was rejected.
const JobKind& load_kind();

}  // namespace sidekey
