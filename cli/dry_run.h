#pragma once

#include "cli/command.h"
#include "shared/rpc/messages.h"

namespace sidekey {

// Prints what the indexes that `build` asks for would come to, and changes nothing. Refuses
// whatever the job would refuse at its start.
int print_dry_run(const Arguments& arguments, const Submit& build);

}  // namespace sidekey
