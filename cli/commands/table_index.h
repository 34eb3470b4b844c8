// The part of `build` that makes a table index.
#pragma once

#include "cli/command.h"

namespace sidekey {

// Adds the options of a table index, and those of every job, to `own`.
std::vector<Option> with_table_index_options(std::vector<Option> own);

// Refuses a mix of the options of the two kinds.
bool asks_for_table_index(const Arguments& arguments);
int build_table_index(const Arguments& arguments);

}  // namespace sidekey
