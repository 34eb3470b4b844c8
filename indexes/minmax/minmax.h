#pragma once

#include "indexes/zones/zone_kind.h"

namespace sidekey {

// Keeps each zone's least and greatest value, and whether it has a missing cell.
const ZoneKind& minmax_kind();

}  // namespace sidekey
