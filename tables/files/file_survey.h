#pragma once

#include "tables/job_reading.h"

namespace sidekey {

// Takes the listing that is a job's version of the table, and cuts it into ranges of RowPlaces.
TaskResult survey_files(const Attachment& table, const SurveyRequest& request,
                        TaskContext& context);

}  // namespace sidekey
