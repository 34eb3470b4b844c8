#include "jobs/profile/profile.capnp.h"
#include "jobs/profile/profile.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(ProfileSpec)
SIDEKEY_WIRE_TYPE(ScannedRows)
SIDEKEY_WIRE_TYPE(TableProfile)

}  // namespace sidekey
