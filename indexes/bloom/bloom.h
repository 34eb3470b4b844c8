#pragma once

#include "indexes/zones/zone_kind.h"

namespace sidekey {

// Keeps a Bloom filter for each zone, sized for its distinct values and the index's bloom.fpp.
//
// The filters are ours because they are stored, and are probed where they lie in a mapped file.
const ZoneKind& bloom_kind();

}  // namespace sidekey
