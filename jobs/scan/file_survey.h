// The first task of a job that scans an attached table. It takes the listing that is the job's
// version of the table, and cuts that into ranges of RowPlaces.
#pragma once

#include <span>

#include "jobs/job_kind.h"

namespace sidekey {

// The task's summary. Twin: scan.capnp.
struct Survey {
  std::vector<KeyRange> ranges;
  std::vector<Segment> kept;  // What still stands of an index that is being updated.
};

struct SurveyScope {
  const IndexDef* index = nullptr;    // Only the partitions that it is for are listed.
  std::span<const Segment> standing;  // The files that these go on covering are left out.
};

// The result's one file is the listing.
TaskResult survey_files(const Attachment& table, const SurveyScope& scope, uint32_t ranges,
                        TaskContext& context);

// For a job that reads the files of an earlier listing again.
TaskResult survey_again(const DataFile& listing, uint32_t ranges, TaskContext& context);

}  // namespace sidekey
