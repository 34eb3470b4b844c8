// The phases that find a load's files, and what they hold.
//
// A large text file is inspected by several tasks, each of which guesses that its range's first
// line starts a row. A guess is believed only if the range before ended right there. From the first
// that fails, one task inspects the rest of the file.
#pragma once

#include "jobs/load/load_spec.h"

namespace sidekey {

// Nothing if the client has found all the files.
std::optional<Phase> plan_listing(const LoadRequest& request);
FoundFiles list_files(const FoundFile& operand, Sources& sources);

Phase plan_survey(const LoadRequest& request, std::span<const FoundFiles> listed);
FileShape survey_file(const LoadSpec& spec, FoundFile found, TaskContext& context);

// Nothing once every file is known to its end.
std::optional<Phase> plan_inspection(std::span<const FileShape> shapes, bool may_guess);
// Does nothing unless the range starts where `shape` ends.
void extend_shape(FileShape& shape, const FileShape& range);

}  // namespace sidekey
