// Column types, as `load` and `retype` take them and print them.
#pragma once

#include "cli/command.h"
#include "shared/model/catalog.h"

namespace sidekey {

// Each item is COLUMN=TYPE. `taker` is the option or command that errors name.
std::map<std::string, Type> parse_types(std::string_view taker,
                                        const std::vector<std::string>& items);
void print_column_types(const Arguments& arguments, const Table& table);

}  // namespace sidekey
