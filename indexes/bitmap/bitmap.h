#pragma once

#include "indexes/zones/zone_kind.h"

namespace sidekey {

// Maps each value to a Roaring bitmap of the rows that hold it. So two such indexes rule out a zone
// in which both values occur, but never in one row.
const ZoneKind& bitmap_kind();

}  // namespace sidekey
