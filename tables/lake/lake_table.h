// A table of a LakeFormat. Its Attachment's detail is its TableAddress.
#pragma once

#include "tables/lake/lake_format.h"
#include "tables/table_snapshot.h"

namespace sidekey {

// `format` must outlive it.
std::unique_ptr<TableSnapshot> open_lake_snapshot(const Table& table, const LakeFormat& format);

}  // namespace sidekey
