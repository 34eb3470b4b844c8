// A user's file as Arrow reads it.
#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>

#include "jobs/load/file_shape.h"

namespace sidekey {

// In any letter case, and also before a compression's ending.
bool has_ending(const InputFile& file, std::string_view ending);
bool is_compressed(const InputFile& file);
// Refuses a name whose ending is that of a format which cannot be loaded.
void require_loadable(const InputFile& file);
// By the name's ending, or else by the file's first and last bytes.
FileFormat format_of(const InputFile& file, TaskContext& context);

std::unique_ptr<ReadableFile> open_bytes(const InputFile& file, TaskContext& context);
// Decompresses where the name says so. REQUIRES: `offset` is 0 for a compressed file.
std::shared_ptr<arrow::io::InputStream> open_text(const InputFile& file, uint64_t offset,
                                                  TaskContext& context);

// Refuses the file, by name, if Arrow has failed on it.
void check_read(const arrow::Status& status, const InputFile& file);

template <class T>
T check_read(arrow::Result<T> result, const InputFile& file) {
  check_read(result.status(), file);
  return std::move(result).ValueUnsafe();
}

}  // namespace sidekey
