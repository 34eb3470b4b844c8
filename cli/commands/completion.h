#pragma once

#include "cli/command.h"

namespace sidekey {

// `commands` gives those that the scripts complete.
Command completion_command(std::function<std::vector<Command>()> commands);

}  // namespace sidekey
