#pragma once

#include "jobs/load/source.h"

namespace sidekey {

// For Parquet and ORC. Nested values become JSON text.
std::unique_ptr<Source> open_columnar_source(const LoadRequest& request, const InputFile& file,
                                             TaskContext& context);

}  // namespace sidekey
