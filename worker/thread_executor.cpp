#include "worker/thread_executor.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <thread>

#include "shared/rpc/messages.h"

namespace sidekey {

struct ThreadExecutor::Parts {
  Parts(unsigned threads, std::function<void()> after)
      : after_task(std::move(after)), tasks(threads + upkeep_slots), reads(threads) {}

  std::function<void()> after_task;
  boost::asio::thread_pool tasks;
  boost::asio::thread_pool reads;
};

ThreadExecutor::ThreadExecutor(unsigned threads, std::function<void()> after_task)
    : parts_(std::make_unique<Parts>(threads, std::move(after_task))) {}

ThreadExecutor::~ThreadExecutor() = default;

void ThreadExecutor::run_task(std::function<void()> work) {
  boost::asio::post(parts_->tasks, [parts = parts_.get(), work = std::move(work)] {
    work();
    parts->after_task();
  });
}

void ThreadExecutor::run_read(std::function<void()> work) {
  boost::asio::post(parts_->reads, std::move(work));
}

void ThreadExecutor::sleep(Millis duration) { std::this_thread::sleep_for(duration); }

}  // namespace sidekey
