#include "jobs/load/fit_check.h"
#include "jobs/load/load.capnp.h"
#include "jobs/load/load_plan.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(LoadRequest)
SIDEKEY_WIRE_TYPE(LoadSpec)
SIDEKEY_WIRE_TYPE(FitCheck)
SIDEKEY_WIRE_TYPE(FileShape)
SIDEKEY_WIRE_TYPE(LoadPlan)
SIDEKEY_WIRE_TYPE(LoadPiece)

}  // namespace sidekey
