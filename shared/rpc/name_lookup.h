#pragma once

#include <future>
#include <string>
#include <vector>

namespace sidekey {

// A host's numeric addresses; none if it is unknown.
//
// The system's lookup cannot be stopped, and hangs for many seconds on some names, such as that of
// a stopped container. So it gets a thread that nobody waits for, not even the process as it ends.
std::future<std::vector<std::string>> look_up(const std::string& host);

}  // namespace sidekey
