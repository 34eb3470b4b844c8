#include "shared/codec/wire_bridge.h"
#include "tables/drift.h"
#include "tables/table_address.h"
#include "tables/table_snapshot.h"
#include "tables/tables.capnp.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(Survey)
SIDEKEY_WIRE_TYPE(Coverage)
SIDEKEY_WIRE_TYPE(TableAddress)
SIDEKEY_WIRE_TYPE(Drift)
SIDEKEY_WIRE_TYPE(Attachment)

}  // namespace sidekey
