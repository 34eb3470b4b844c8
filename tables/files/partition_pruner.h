#pragma once

#include "shared/expression/filter.h"
#include "tables/files/file_listing.h"

namespace sidekey {

// Whether the predicate tests a partition column or `_file`.
bool tests_partitions(const Attachment& table, const Predicate& predicate);

// The table's files, less those whose folder or name rules out a match.
FileListing list_matching(Sources& sources, const Attachment& table, const Predicate& predicate);

}  // namespace sidekey
