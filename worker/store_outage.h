#pragma once

#include <functional>

#include "shared/base/clock.h"
#include "shared/store/store.h"

namespace sidekey {

// Runs `work`. If it fails because a remote store does not answer, waits until the store does and
// runs it again, so that an outage uses up none of a task's tries. `rest` passes the time, and
// throws once the work is no longer wanted.
void ride_out_outages(Store& store, const Clock& clock, const std::function<void()>& work,
                      const std::function<void(Millis)>& rest);

}  // namespace sidekey
