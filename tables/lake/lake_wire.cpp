#include "shared/codec/wire_bridge.h"
#include "tables/lake/lake.capnp.h"
#include "tables/lake/logged_field.h"
#include "tables/lake/table_paths.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(LoggedField)
SIDEKEY_WIRE_TYPE(TablePaths)

}  // namespace sidekey
