// A data file, as an `add` action describes it.
#pragma once

#include "tables/delta/delta_schema.h"
#include "tables/lake/lake_format.h"
#include "tables/lake/table_paths.h"

namespace sidekey {

struct DeltaFile {
  LakeFile file;
  std::optional<DeleteFile> vector;
};

// Of an `add` or a `remove`. A file is its path and its deletion vector together, since one commit
// can add a path with one vector and then remove it with another.
std::string delta_file_key(const JsonView& action, const TablePaths& paths);

DeltaFile read_delta_file(const JsonView& add, const DeltaSchema& schema, const TablePaths& paths,
                          Sources& sources);

DeletedRows read_delta_vector(FileCache& files, const DeleteFile& vector);

}  // namespace sidekey
