// How a job's task reads the files of a listing.
#pragma once

#include "tables/files/file_table.h"
#include "tables/job_reading.h"

namespace sidekey {

// It passes over deleted rows if the listing has their deletes.
std::unique_ptr<RangeScanner> file_scanner(std::shared_ptr<const FileTable> table,
                                           const DataFile& listing, TaskContext& context);

// A RowPlace in `listing`, as users write that row's key.
std::string describe_place(const Attachment& table, const FileListing& listing,
                           std::string_view key);

}  // namespace sidekey
