#include "indexes/requests.capnp.h"
#include "indexes/requests.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(BuildRequest)
SIDEKEY_WIRE_TYPE(TableIndexRequest)
SIDEKEY_WIRE_TYPE(ZoneRequest)

}  // namespace sidekey
