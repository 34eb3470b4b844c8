// Input that is in key order already needs no shuffle: each piece becomes table files at once.
//
// A probe of each piece's first rows says whether that is worth trying. If the order then breaks
// anywhere, the files are left to the sweeper, and the rows are sorted after all.
#pragma once

#include "jobs/load/load_plan.h"

namespace sidekey {

// The summary of a task that probes or copies. Twin: load.capnp.
struct KeyOrder {
  bool ascends = true;
  std::string first;
  std::string last;
};

// Many small pieces would make many small files.
bool is_worth_probing(const Phase& reading);
// Whether the keys ascend in each of the phase's pieces, and no two pieces overlap.
bool is_in_order(const Phase& phase);

TaskResult probe_piece(const LoadSpec& spec, const LoadPlan& plan, const LoadPiece& piece,
                       TaskContext& context);
TaskResult copy_piece(const LoadSpec& spec, const LoadPlan& plan, const LoadPiece& piece,
                      TaskContext& context);

}  // namespace sidekey
