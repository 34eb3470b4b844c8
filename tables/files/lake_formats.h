// Table formats whose log says which files and rows count. Reading their files directly would
// revive deleted rows, so they are refused wherever a plain folder is expected.
#pragma once

#include <string>

#include "shared/source/sources.h"

namespace sidekey {

// For each path below the table's folder, be it of a file or a folder.
void refuse_lake_path(const std::string& uri, std::string_view path);

// Looks at every folder above, where `uri` may be a partition or the data of such a table. Text
// files can only be a Spark stream's.
void refuse_lake_parents(Sources& sources, const std::string& uri, bool is_file, bool is_text);

}  // namespace sidekey
