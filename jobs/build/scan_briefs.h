#pragma once

#include "jobs/build/index_scan.h"

namespace sidekey {

// Briefs the tasks of a job whose spec is an IndexScan. A large table has many thousands of files,
// so a task that reads one range of it, or of an index, is told only of the files there.
Briefer scan_briefer(const Job& job);

}  // namespace sidekey
