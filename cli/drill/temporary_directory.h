#pragma once

#include <cstdlib>
#include <filesystem>

#include "shared/base/error.h"

namespace sidekey {

// A new private directory, which is removed with this object.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = std::filesystem::temp_directory_path() / "sidekey-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr)
      refuse("cannot create {}: {}", name, std::generic_category().message(errno));
    path_ = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace sidekey
