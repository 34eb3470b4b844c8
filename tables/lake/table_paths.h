// Where the files lie that a table's metadata names. Such a path is untrusted, and may be from
// before the table was moved or copied.
#pragma once

#include "shared/source/sources.h"

namespace sidekey {

// Twin: lake.capnp.
struct TablePaths {
  std::string root;      // Where the table was attached.
  std::string recorded;  // Where its metadata says that it is. Empty if it does not say.

  // The same for every spelling of one file's path. A relative path, and one under `recorded`, come
  // to lie under `root`.
  [[nodiscard]] std::string place_of(std::string_view path) const;
  // As place_of, for a file that is to be read. Refuses one that is neither under `root` nor in a
  // configured source.
  [[nodiscard]] std::string admit(Sources& sources, std::string_view path) const;
};

// Refuses a scheme that sidekey cannot read.
std::string uri_of_location(std::string_view location);

}  // namespace sidekey
