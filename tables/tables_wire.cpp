#include "shared/codec/wire_bridge.h"
#include "tables/table_snapshot.h"
#include "tables/tables.capnp.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(Survey)
SIDEKEY_WIRE_TYPE(Coverage)

}  // namespace sidekey
