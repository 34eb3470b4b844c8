// The two phases in which a job reads a table of any kind: `split` has one task that surveys the
// table, and the phase after it has a task for each range of that Survey.
#pragma once

#include "jobs/job_kind.h"
#include "tables/table_snapshot.h"

namespace sidekey {

// The split task's params. Twin: scan.capnp.
struct SplitParams {
  uint32_t ranges = 0;  // To aim for.
};

// `rows` are those that will be read, if that is known. The phase then has no task when one range
// will do.
Phase plan_split(std::optional<uint64_t> rows, uint64_t range_rows_min, uint32_t slots);
// If the table has very many files, this does the work of the phase's task from the catalog, and
// leaves the Survey in the phase's params. `after` is as in SurveyRequest.
Phase split_from_catalog(Phase split, const TableSnapshot& table, uint64_t after);
TaskResult run_split(const Assignment& assignment, const TableSnapshot& table, TaskContext& context,
                     SurveyRequest request = {});
// What the finished phase found.
Survey survey_of(const Phase& split);

// Each task's params are a KeyRange, and its result counts the stored rows that it went through.
// The phase's params are the survey's listing, if it wrote one. `last` says that little or no work
// follows.
Phase plan_ranges(std::string name, const Phase& split, std::optional<uint64_t> rows,
                  bool last = false);

// The listing that a task of such a phase reads.
std::optional<DataFile> listing_of(const Assignment& assignment);

// Throws unless the phase read `rows` rows, if that number is known.
void require_all_rows_read(const Phase& ranges, std::optional<uint64_t> rows);
// Throws if the survey was run again, and so took another listing than the ranges read.
std::optional<DataFile> listing_read(const Phase& split, const Phase& ranges);

}  // namespace sidekey
