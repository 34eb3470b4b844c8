#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/util/type_fwd.h>

namespace sidekey {

// Reads compressed streams that lie end to end, as `cat` and parallel compressors leave them.
// Arrow's own reader takes an empty one among them for the end of the file.
arrow::Result<std::shared_ptr<arrow::io::InputStream>> decompress_stream(
    std::shared_ptr<arrow::io::InputStream> raw, arrow::Compression::type compression);

}  // namespace sidekey
