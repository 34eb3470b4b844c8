// What the inspected files make of a load. Twins: load.capnp.
#pragma once

#include "jobs/load/source.h"

namespace sidekey {

// A file's column that has no name and no cell, as spreadsheets leave behind.
constexpr uint32_t ignored_column = ~uint32_t{0};

struct FilePlan {
  uint64_t rows_before = 0;       // In the files before it.
  std::vector<uint32_t> columns;  // For each of its columns, the position in the schema.
};

struct LoadPlan {
  Schema schema;
  std::vector<FilePlan> files;
};

// The params of a task that sorts rows.
struct LoadPiece {
  uint32_t file = 0;
  FilePiece piece;
};

// Joins the files' columns by name, and settles their types and the key.
LoadPlan plan_load(const LoadRequest& request, std::span<const FileShape> shapes);

}  // namespace sidekey
