// Turns the many small reads of a file into few large requests.
#pragma once

#include <functional>

#include "shared/store/block_cache.h"
#include "shared/store/store.h"

namespace sidekey {

// One request for exactly that range. It may be called from several threads at once.
using Fetch = std::function<void(uint64_t offset, size_t size, char* out)>;

// A read that misses the cache also fetches what follows it, where the rest of its row lies. Reads
// that keep moving forward fetch more each time, and the next piece while this one is used. With no
// `cache`, each read is one request. `key` names the file's bytes in the cache.
std::unique_ptr<ReadableFile> open_remote_file(std::string key, uint64_t size, Fetch fetch,
                                               std::shared_ptr<BlockCache> cache);

}  // namespace sidekey
