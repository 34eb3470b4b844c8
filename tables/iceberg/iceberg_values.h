// The values and statistics of a manifest's entry.
#pragma once

#include "tables/iceberg/table_metadata.h"
#include "tables/lake/lake_format.h"

namespace sidekey {

// Gives the file its partition cells and the bounds that follow from its partition. Returns a key
// that the files of that partition share, in whichever types their values were written.
std::string take_partition(const JsonView& values, int64_t spec, const IcebergLayout& layout,
                           LakeFile& file);

void add_manifest_statistics(const JsonView& data_file, const IcebergLayout& layout,
                             FileBounds& bounds);

// One of a data file's maps of statistics, by field id.
std::map<int64_t, JsonView> statistics_by_id(const JsonView& data_file, std::string_view name);

}  // namespace sidekey
