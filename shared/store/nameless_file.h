#pragma once

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "shared/base/descriptor.h"

namespace sidekey {

// A file that only its owner could ever open, and whose room comes back however the process ends.
// On failure the descriptor is negative, and errno says why.
inline Descriptor open_nameless_file(const std::filesystem::path& directory) {
  std::string name = directory / "sidekey-XXXXXX";
  Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (file.get() >= 0) ::unlink(name.c_str());
  return file;
}

}  // namespace sidekey
