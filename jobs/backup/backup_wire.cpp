#include "jobs/backup/backup.capnp.h"
#include "jobs/backup/backup.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(Manifest)
SIDEKEY_WIRE_TYPE(BackupRequest)
SIDEKEY_WIRE_TYPE(CopiedFiles)
SIDEKEY_WIRE_TYPE(RestoreRequest)
SIDEKEY_WIRE_TYPE(BackupReport)

}  // namespace sidekey
