#pragma once

#include "shared/model/catalog.h"

namespace sidekey {

class FileCache;

// Brings the table's zone indexes that ask for it into the cache. A failure is only logged, since a
// query loads what it needs anyway.
void preload_indexes(FileCache& files, const Table& table, bool autoload_default);

}  // namespace sidekey
