#include "jobs/shuffle/merge_phase.h"
#include "jobs/shuffle/shuffle.capnp.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(MapSummary)
SIDEKEY_WIRE_TYPE(MergeTask)
SIDEKEY_WIRE_TYPE(RunIndex)
SIDEKEY_WIRE_TYPE(Share)

}  // namespace sidekey
