#pragma once

#include <functional>
#include <future>
#include <memory>

namespace sidekey {

// Where a master has its slow work done, so that its own thread only decides. After each errand the
// coordinator is ticked.
//
// An errand may outlive the term that started it. So it owns all that it uses, except the store.
class Errands {
 public:
  virtual ~Errands() = default;

  // The future gives the work's result, or throws what that threw.
  template <class Work>
  auto start(Work work) {
    const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
    auto result = task->get_future();
    run([task] { (*task)(); });
    return result;
  }

  // For a master that is stopping. `done` changes only when an errand ends.
  virtual void wait_until(const std::function<bool()>& done) = 0;

 private:
  virtual void run(std::function<void()> work) = 0;
};

template <class Result>
bool is_done(const std::future<Result>& errand) {
  return errand.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace sidekey
