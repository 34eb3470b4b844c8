#include "shared/codec/wire_bridge.h"
#include "shared/rpc/messages.capnp.h"
#include "shared/rpc/messages.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(Message)

}  // namespace sidekey
