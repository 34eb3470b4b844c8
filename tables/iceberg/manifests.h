// An Iceberg snapshot's manifests, which list its data files and its delete files.
#pragma once

#include "tables/iceberg/table_metadata.h"
#include "tables/lake/lake_format.h"

namespace sidekey {

struct ManifestEntry {
  int64_t sequence = 0;   // Of the commit that brought its rows or its deletes.
  std::string partition;  // A key. Empty for an equality delete that holds in every partition.
  LakeFile data;
  std::optional<DeleteFile> deletes;  // If set, the entry is of this and not of `data`.
  std::string only_file;              // The one data file that those deletes are for, if known.
};

using Manifest = std::vector<ManifestEntry>;

// Each has only the files that the snapshot still has. A manifest never changes, so one that an
// earlier snapshot had comes from the cache.
std::vector<std::shared_ptr<const Manifest>> read_manifests(FileCache& files,
                                                            const IcebergSnapshot& snapshot);

}  // namespace sidekey
