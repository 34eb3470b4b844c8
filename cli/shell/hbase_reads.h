// The shell commands that read rows. They print as HBase does.
#pragma once

#include "cli/shell/hbase_call.h"

namespace sidekey {

void hbase_get(const HBaseCall& call);
void hbase_scan(const HBaseCall& call);
void hbase_count(const HBaseCall& call);

}  // namespace sidekey
