// A load's rows on their way through the shuffle.
//
// An entry's key is the row key, escaped so that it ends, and then the row's line in the load,
// which puts rows with one key in file order. Its value is (column position, cell) pairs.
#pragma once

#include "jobs/load/load_plan.h"
#include "jobs/shuffle/shuffle.h"

namespace sidekey {

TaskResult sort_piece(const LoadSpec& spec, const LoadPlan& plan, const LoadPiece& piece,
                      uint32_t pieces, TaskContext& context);

// The result's `rows` counts the entries read, which include duplicates that were left out.
TaskResult write_rows(const LoadRequest& request, const LoadPlan& plan, const Share& share,
                      std::span<const RunSlice> slices, TaskContext& context);

}  // namespace sidekey
