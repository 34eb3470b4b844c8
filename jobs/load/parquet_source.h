#pragma once

#include "jobs/load/source.h"

namespace sidekey {

// Nested values become JSON text.
std::unique_ptr<Source> open_parquet(const LoadRequest& request, const InputFile& file,
                                     TaskContext& context);

}  // namespace sidekey
