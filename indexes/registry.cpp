
#include "indexes/bitmap/bitmap.h"
#include "indexes/bloom/bloom.h"
#include "indexes/btree/btree.h"
#include "indexes/minmax/minmax.h"
#include "shared/base/error.h"

namespace sidekey {

const ZoneKind& zone_kind(IndexKind kind) {
  switch (kind) {
    case IndexKind::bloom: return bloom_kind();
    case IndexKind::minmax: return minmax_kind();
    case IndexKind::bitmap: return bitmap_kind();
    case IndexKind::btree: return btree_kind();
    default: refuse("a {} index has no zones", kind_name(kind));
  }
}

}  // namespace sidekey
