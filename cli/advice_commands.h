#pragma once

#include "client/advice/recommend.h"

namespace sidekey {

// Words each piece of advice as a command for a shell. `place` are more words for each command,
// such as `--connect` and its value.
AdviceWording advice_as_commands(std::vector<std::string> place = {});

}  // namespace sidekey
