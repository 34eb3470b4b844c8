// Turns the delete files of one data file into the positions of its deleted rows.
#pragma once

#include "tables/files/file_table.h"

namespace sidekey {

// A DeleteFile's kind. Stored in listings: append only.
enum IcebergDeletes : uint8_t {
  iceberg_vector,
  position_deletes,  // Its detail is the TablePaths.
  equality_deletes,  // Its detail is a LoggedField whose members are the columns to compare.
};

// For equality deletes it reads their columns from the whole data file, once for each set of them.
DeletedRows read_iceberg_deletes(FileCache& files, const FileListing& listing,
                                 const ListedFile& file);

}  // namespace sidekey
