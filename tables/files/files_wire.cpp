#include "shared/codec/wire_bridge.h"
#include "tables/files/file_scans.h"
#include "tables/files/files.capnp.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(FileListing)
SIDEKEY_WIRE_TYPE(FileScan)

}  // namespace sidekey
