#include "worker/thread_executor.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <thread>

namespace sidekey {

struct ThreadExecutor::Parts {
  Parts(unsigned threads, std::function<void()> after)
      : after_work(std::move(after)), tasks(threads), reads(threads) {}

  void post(boost::asio::thread_pool& pool, std::function<void()> work) {
    boost::asio::post(pool, [this, work = std::move(work)] {
      work();
      after_work();
    });
  }

  std::function<void()> after_work;
  boost::asio::thread_pool tasks;
  boost::asio::thread_pool reads;
};

ThreadExecutor::ThreadExecutor(unsigned threads, std::function<void()> after_work)
    : parts_(std::make_unique<Parts>(threads, std::move(after_work))) {}

ThreadExecutor::~ThreadExecutor() = default;

void ThreadExecutor::run_task(std::function<void()> work) {
  parts_->post(parts_->tasks, std::move(work));
}

void ThreadExecutor::run_read(std::function<void()> work) {
  parts_->post(parts_->reads, std::move(work));
}

void ThreadExecutor::sleep(Millis duration) { std::this_thread::sleep_for(duration); }

}  // namespace sidekey
