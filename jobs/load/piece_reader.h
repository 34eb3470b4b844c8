#pragma once

#include "formats/input/cell_reader.h"
#include "jobs/load/load_plan.h"

namespace sidekey {

struct TableRow {
  std::string_view key;
  std::vector<RowCell>& cells;  // By their position in the schema.
  uint64_t line;                // Among those of all the load's files.
};

// Reads a piece as rows of the table, until `visit` returns false. If it reads them all, the result
// has their count, bad ones included, and the file of any rejects.
std::optional<TaskResult> read_piece(const LoadSpec& spec, const LoadPlan& plan,
                                     const LoadPiece& piece, TaskContext& context,
                                     const std::function<bool(const TableRow&)>& visit);

}  // namespace sidekey
