#include "coordinator/core/core.capnp.h"
#include "coordinator/core/records.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(State)
SIDEKEY_WIRE_TYPE(LogEntry)

}  // namespace sidekey
