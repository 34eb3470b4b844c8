// Verifying zone indexes: each part is made again in the zones that it has, and compared.
#pragma once

#include "jobs/build/index_scan.h"
#include "jobs/verify/verify.h"

namespace sidekey {

// A task for each part of the scan's `zoned` indexes. Each one's summary is an IndexVerdict.
Phase plan_zone_check(const IndexScan& scan);
TaskResult check_zone_part(const Assignment& assignment, const IndexScan& scan,
                           TaskContext& context);

// Throws unless the file is, byte for byte, the one that was written.
void check_whole_file(const DataFile& file, TaskContext& context);

}  // namespace sidekey
