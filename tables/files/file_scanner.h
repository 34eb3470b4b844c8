// How a job's task reads the files of a listing.
#pragma once

#include "tables/files/file_listing.h"
#include "tables/job_reading.h"

namespace sidekey {

std::unique_ptr<RangeScanner> file_scanner(const Attachment& table, const DataFile& listing,
                                           TaskContext& context);

// A RowPlace in `listing`, as users write that row's key.
std::string describe_place(const Attachment& table, const FileListing& listing,
                           std::string_view key);

}  // namespace sidekey
