#include "coordinator/thread_errands.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <condition_variable>

namespace sidekey {
namespace {

// Errands mostly wait for the store.
constexpr size_t errand_threads = 4;

class ThreadErrands final : public Errands {
 public:
  explicit ThreadErrands(std::function<void()> after_errand)
      : after_errand_(std::move(after_errand)) {}

  void wait_until(const std::function<bool()>& done) override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, done);
  }

 private:
  void run(std::function<void()> work) override {
    boost::asio::post(threads_, [this, work = std::move(work)] {
      work();
      after_errand_();
      const std::scoped_lock lock(mutex_);
      ended_.notify_all();
    });
  }

  std::function<void()> after_errand_;
  std::mutex mutex_;
  std::condition_variable ended_;
  boost::asio::thread_pool threads_{errand_threads};
};

}  // namespace

std::unique_ptr<Errands> errands_on_threads(std::function<void()> after_errand) {
  return std::make_unique<ThreadErrands>(std::move(after_errand));
}

}  // namespace sidekey
