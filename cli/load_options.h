#pragma once

#include "cli/command.h"
#include "jobs/load/load.h"

namespace sidekey {

std::vector<Option> load_options();
// `attach` has it too.
Option trust_folders_option();
// All of the request but its files.
LoadRequest parse_load_options(const Arguments& arguments);

}  // namespace sidekey
