#pragma once

#include "tables/files/file_table.h"
#include "tables/job_reading.h"

namespace sidekey {

// Takes the listing that is a job's version of the table, and cuts it into ranges of RowPlaces.
TaskResult survey_files(FileTable& table, const SurveyRequest& request, TaskContext& context);

}  // namespace sidekey
