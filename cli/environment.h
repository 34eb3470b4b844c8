#pragma once

#include <filesystem>

namespace sidekey {

// Where a package keeps `name`, as in `libexec/etcd`, whether or not this program is in one.
std::filesystem::path packaged_file(const std::string& name);

// Sets those variables that libraries read and the user has not set, so that none of them looks
// where the machine that built this program kept its files. Call before any thread starts.
void prepare_environment();

}  // namespace sidekey
