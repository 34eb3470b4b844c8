#pragma once

#include "shared/store/block_cache.h"
#include "shared/store/s3/settings.h"
#include "shared/store/store.h"

namespace sidekey {

// `uri` is s3://BUCKET/PREFIX, perhaps followed by ?endpoint=URL&region=NAME as Store::uri gives
// it. What is set in `settings` outranks that. It sends no request yet.
std::unique_ptr<Store> open_s3_store(const std::string& uri, S3Settings settings = {},
                                     std::shared_ptr<BlockCache> cache = nullptr);

// A store's uri without the settings after it.
std::string store_place(const std::string& uri);

}  // namespace sidekey
