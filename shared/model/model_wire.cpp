#include "shared/codec/wire_bridge.h"
#include "shared/model/catalog.h"
#include "shared/model/model.capnp.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(DataFile)
SIDEKEY_WIRE_TYPE(KeyRange)
SIDEKEY_WIRE_TYPE(Table)
SIDEKEY_WIRE_TYPE(IndexDef)
SIDEKEY_WIRE_TYPE(IndexNames)

}  // namespace sidekey
