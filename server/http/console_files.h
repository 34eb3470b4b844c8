#pragma once

#include <string_view>

namespace sidekey {

// A file of cli/http/console, which the build puts in the binary. Empty if there is none.
std::string_view console_file(std::string_view name);

}  // namespace sidekey
