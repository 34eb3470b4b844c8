#pragma once

#include "indexes/zones/zone_kind.h"

namespace sidekey {

// Maps each value, in order, to the zones that hold it.
const ZoneKind& btree_kind();

}  // namespace sidekey
