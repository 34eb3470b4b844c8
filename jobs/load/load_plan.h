// What the inspected files make of a load. Twins: load.capnp.
#pragma once

#include "jobs/load/load_spec.h"

namespace sidekey {

// A file's column that is no cell: HBase's row key, or one with no name and no value, as
// spreadsheets leave behind.
constexpr uint32_t ignored_column = ~uint32_t{0};

struct FilePlan {
  uint64_t rows_before = 0;           // In the files before it.
  std::vector<uint32_t> columns;      // For each of its columns, the position in the schema.
  std::vector<uint32_t> key_columns;  // Which of its columns make the row key.
  uint64_t lines_before = 0;
  std::vector<std::string> names;  // Of its columns, as it has them.
  uint32_t own_columns = 0;        // The others come from its `name=value` folders.
  FoundFile file;
};

struct ColumnPlan {
  Spelling spelling = Spelling::plain;
  bool typed_by_user = false;
};

struct LoadPlan {
  Schema schema;  // The table's, with what the files add.
  std::vector<FilePlan> files;
  int64_t last_row_number = 0;
  std::vector<ColumnPlan> columns;  // For each of the schema's.
  uint64_t rows = 0;                // Bad ones too.
  std::vector<std::string> notes;
  bool has_reserved_numbers = false;  // The table gives its rows' numbers to nobody else.
};

// The params of a task that reads rows.
struct LoadPiece {
  uint32_t file = 0;
  FilePiece piece;
};

// Joins the files' columns by name, and settles their types and the key.
LoadPlan plan_load(const LoadSpec& spec, std::vector<FileShape> shapes);

}  // namespace sidekey
