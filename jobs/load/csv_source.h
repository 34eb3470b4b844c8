#pragma once

#include "jobs/load/source.h"

namespace sidekey {

// Delimited UTF-8 text under a header. An empty field is missing, and "" is an empty string.
std::unique_ptr<Source> open_csv(const LoadRequest& request, const InputFile& file,
                                 TaskContext& context);

}  // namespace sidekey
