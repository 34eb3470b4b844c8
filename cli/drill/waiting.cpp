#include "cli/drill/waiting.h"

#include <atomic>
#include <csignal>
#include <thread>

#include "shared/base/error.h"

namespace sidekey {
namespace {

// Also the resolution of a drill's timings.
constexpr Millis poll_interval{10};

std::atomic<bool> interrupted = false;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(number, [](int /*number*/) { interrupted = true; });
}

void throw_if_interrupted() {
  if (interrupted) fail(ErrorKind::stopped, "interrupted");
}

void wait_without_limit(const std::function<bool()>& done) {
  for (throw_if_interrupted(); !done(); throw_if_interrupted())
    std::this_thread::sleep_for(poll_interval);
}

void wait_for(std::string_view what, const std::function<bool()>& done) {
  const Millis deadline = SystemClock().now() + local_patience;
  wait_without_limit([&] {
    if (done()) return true;
    if (SystemClock().now() > deadline) refuse("gave up waiting for {}", what);
    return false;
  });
}

void let_pass(Millis duration) {
  const Millis end = SystemClock().now() + duration;
  wait_without_limit([&] { return SystemClock().now() >= end; });
}

}  // namespace sidekey
