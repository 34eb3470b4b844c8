// What the inspected files make of a load. Twins: load.capnp.
#pragma once

#include "jobs/load/source.h"

namespace sidekey {

// The job's spec.
struct LoadSpec {
  LoadRequest request;
  std::optional<Schema> before;  // If the table exists.
  int64_t last_row_number = 0;   // Numbered rows follow it.
};

// A file's column that is no cell: HBase's row key, or one with no name and no value, as
// spreadsheets leave behind.
constexpr uint32_t ignored_column = ~uint32_t{0};

struct FilePlan {
  uint64_t rows_before = 0;           // In the files before it.
  std::vector<uint32_t> columns;      // For each of its columns, the position in the schema.
  std::vector<uint32_t> key_columns;  // Which of its columns make the row key.
};

struct LoadPlan {
  Schema schema;  // The table's, with what the files add.
  std::vector<FilePlan> files;
  int64_t last_row_number = 0;
};

// The params of a task that sorts rows.
struct LoadPiece {
  uint32_t file = 0;
  FilePiece piece;
  uint64_t bytes = 0;  // With the identity: as in the file's FileShape.
  std::string identity;
};

// Joins the files' columns by name, and settles their types and the key.
LoadPlan plan_load(const LoadSpec& spec, std::span<const FileShape> shapes);

}  // namespace sidekey
