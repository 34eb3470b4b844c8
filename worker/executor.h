#pragma once

#include <functional>

#include "shared/base/clock.h"

namespace sidekey {

// Where a worker's slow work runs, away from its actor. After each task, the actor is ticked.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void run_task(std::function<void()> work) = 0;
  // Reads have threads of their own, so that a query does not wait for a build.
  virtual void run_read(std::function<void()> work) = 0;
  // For work to call.
  virtual void sleep(Millis duration) = 0;
};

}  // namespace sidekey
