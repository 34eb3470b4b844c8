#pragma once

#include "cli/command.h"
#include "jobs/load/load.h"
#include "tables/table_address.h"

namespace sidekey {

std::vector<Option> load_options();
// `attach` has it too.
Option trust_folders_option();
Option catalog_option();
Option snapshot_option();
// Of an operand that names a file, a folder or a table.
TableAddress table_address(const Arguments& arguments, const std::string& operand);
// All of the request but its files.
LoadRequest parse_load_options(const Arguments& arguments);

}  // namespace sidekey
