#pragma once

#include <filesystem>
#include <memory>

#include "coordinator/log/log.h"

namespace sidekey {

// The log of a lone coordinator. RocksDB's lock on the directory is the whole election, so this
// refuses a directory that another process has open.
std::unique_ptr<Log> open_rocks_log(const std::filesystem::path& directory);

}  // namespace sidekey
