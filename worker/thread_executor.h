#pragma once

#include <memory>

#include "worker/executor.h"

namespace sidekey {

// Destroying it waits for the work that has started, and drops the rest.
class ThreadExecutor final : public Executor {
 public:
  ThreadExecutor(unsigned threads, std::function<void()> after_task);
  ~ThreadExecutor() override;

  void run_task(std::function<void()> work) override;
  void run_read(std::function<void()> work) override;
  void sleep(Millis duration) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
