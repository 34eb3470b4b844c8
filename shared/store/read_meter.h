#pragma once

#include <cstdint>

namespace sidekey {

// The bytes of tables and indexes that this thread has read, from a file or from a cache. A query
// takes the difference.
inline thread_local uint64_t bytes_read_by_thread = 0;

}  // namespace sidekey
