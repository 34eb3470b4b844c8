#pragma once

#include <arrow/io/type_fwd.h>

#include "shared/store/store.h"

namespace sidekey {

// The file's errors are thrown through Arrow as they are, and so keep their kind and subject.
std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(std::unique_ptr<ReadableFile> file);

}  // namespace sidekey
