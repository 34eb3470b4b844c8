#include "indexes/table/definition.h"
#include "jobs/build/build.capnp.h"
#include "jobs/build/build.h"
#include "jobs/build/reduce.h"
#include "jobs/build/segment_job.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(IndexScan)

SIDEKEY_WIRE_TYPE(ReduceSummary)

}  // namespace sidekey
