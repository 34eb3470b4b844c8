#pragma once

#include "indexes/global/entry_encoder.h"
#include "shared/store/file_cache.h"

namespace sidekey {

// Gives `visit` the entries in `range` that a table index's files were written from, in order.
void for_each_shard_entry(FileCache& files, const IndexDef& index,
                          const std::vector<DataFile>& stored, const KeyRange& range,
                          const std::function<void(const Entry&)>& visit);

}  // namespace sidekey
