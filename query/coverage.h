// How far the indexes of an attached table are behind its files. Twins: query.capnp.
#pragma once

#include "shared/model/catalog.h"

namespace sidekey {

class FileCache;

struct IndexCoverage {
  uint64_t files_behind =
      0;  // Files of its partitions that it lacks, and files that it has in vain.
  uint64_t rows_behind = 0;  // In those that it lacks.
};

struct Coverage {
  std::map<std::string, IndexCoverage> indexes;  // The built ones.
};

// Counting rows takes the footers of the files that are lacking.
Coverage find_coverage(FileCache& files, const Table& table, bool count_rows);

}  // namespace sidekey
