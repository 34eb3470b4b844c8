// The secrets that a command line points to. It never holds one itself, since others can read it.
#pragma once

#include "cli/command.h"
#include "coordinator/log/etcd_access.h"
#include "shared/rpc/token.h"

namespace sidekey {

Option token_option();
// For a client or a worker.
TokenSource token_source(const Arguments& arguments);
std::vector<Option> etcd_access_options();
EtcdAccess etcd_access(const Arguments& arguments);

}  // namespace sidekey
