#include "worker/store_outage.h"

#include "shared/base/error.h"
#include "shared/base/log.h"

namespace sidekey {
namespace {

constexpr Millis outage_patience{15 * 60'000};
constexpr Millis look_interval{250};
// A store that answers, and yet fails this work again and again, is not having an outage.
constexpr int reruns_max = 6;

bool answers(Store& store) {
  try {
    store.list("");
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void ride_out_outages(Store& store, const Clock& clock, const std::function<void()>& work,
                      const std::function<void(Millis)>& rest) {
  for (int reruns = 0;; ++reruns) {
    try {
      return work();
    } catch (const Error& error) {
      if (error.subject() != store.uri() || reruns == reruns_max) throw;
      log_warning("a task waits for the store: {}", error.what());
      // A server that is starting lists files some time before it takes any.
      const Millis start = clock.now();
      while (clock.now() < start + (look_interval * (1 << reruns)) || !answers(store)) {
        if (clock.now() > start + outage_patience) throw;
        rest(look_interval);
      }
    }
  }
}

}  // namespace sidekey
