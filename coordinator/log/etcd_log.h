#pragma once

#include <memory>

#include "coordinator/log/etcd_access.h"
#include "coordinator/log/log.h"

namespace sidekey {

// The log of a master and its standby, under `prefix` in etcd.
//
// The master holds a key under a lease. That lease and the revision that created the key are the
// fence, which the transaction of every append compares. A thread keeps the lease alive.
std::unique_ptr<Log> open_etcd_log(const EtcdAccess& access, const std::string& prefix);

}  // namespace sidekey
