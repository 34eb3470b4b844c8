#pragma once

#include "indexes/zones/zone_kind.h"
#include "tables/row_source.h"

namespace sidekey {

// The rows in `range` that one zone index cannot rule out, which includes those that it has never
// seen. Rows that have changed in place since are the caller's to add.
Candidates nominate_zones(FileCache& files, const Index& index, const ZoneSearch& search,
                          const Changes& changes, const KeyRange& range);

}  // namespace sidekey
