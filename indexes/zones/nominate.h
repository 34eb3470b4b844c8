// What one zone index nominates for some values.
#pragma once

#include "indexes/zones/candidates.h"
#include "shared/attached/file_listing.h"

namespace sidekey {

// Of the rows in `range` as they were at the index's version. Those changed since are the caller's.
Candidates nominate_zones(FileCache& files, const Index& index, const ZoneSearch& search,
                          const KeyRange& range);

// As RowPlaces in `now`, with every file that the index does not cover.
Candidates nominate_zones(FileCache& files, const Index& index, const ZoneSearch& search,
                          const FileListing& now);

Candidates whole_files(std::span<const uint32_t> positions);

// Brings an index into the cache, as far as there is room. Returns whether all of it fitted.
bool preload_zones(FileCache& files, const Index& index);

}  // namespace sidekey
