#pragma once

#include "shared/source/sources.h"
#include "test/simulation/disk.h"

namespace sidekey::sim {

// The files outside the store, which workers reach through Sources. As on S3, a file appears whole
// and outlives any power cut, and its identity is a checksum of its bytes. So a file that is put
// back as it was is the same file again.
class Bucket {
 public:
  using Files = std::map<std::string, std::string>;  // The bytes at each uri.

  // Calls take time and fail as those to `disk` do, and count among its faults.
  Bucket(World& world, Disk& disk) : world_(world), disk_(disk) {}

  std::shared_ptr<Sources> sources();
  // The files at any depth of a folder, by their paths in it.
  [[nodiscard]] Files below(const std::string& folder) const;

  // Other programs change these directly, at any moment.
  Files files;

 private:
  class Access;
  class Folder;
  class Reader;
  class Writer;

  void call(std::string_view action, const std::string& uri, const std::function<void()>& effect);
  [[nodiscard]] OutsideFile describe(const std::string& uri) const;
  [[nodiscard]] const std::string& unchanged_bytes(const OutsideFile& file) const;

  World& world_;
  Disk& disk_;
};

}  // namespace sidekey::sim
