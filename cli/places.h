// Where a process keeps its files, and what it may reach besides, as its options say.
#pragma once

#include <filesystem>

#include "cli/command.h"
#include "shared/source/guarded_sources.h"

namespace sidekey {

// With the [source.NAME] sections of the config file.
std::shared_ptr<GuardedSources> make_sources(const Arguments& arguments, Reach reach);

// That of --scratch, which is created; else the system's temporary directory.
std::filesystem::path scratch_directory(const Arguments& arguments);

}  // namespace sidekey
