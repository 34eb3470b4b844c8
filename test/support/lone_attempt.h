#pragma once

#include "shared/source/guarded_sources.h"
#include "shared/task/task_context.h"

namespace sidekey::test {

// The context of a task that a test runs by itself, with no worker and no sources.
class LoneAttempt final : public TaskContext {
 public:
  LoneAttempt(Store& store, size_t memory_bytes, uint64_t number)
      : TaskContext({.store = store, .memory_bytes = memory_bytes, .sources = no_sources()},
                    {.number = number}) {}

  void advance(uint64_t /*rows*/) override {}

 private:
  static Sources& no_sources() {
    static GuardedSources none(Reach::sections);
    return none;
  }
};

}  // namespace sidekey::test
