#pragma once

#include <mutex>
#include <utility>

#include "shared/base/clock.h"

namespace sidekey {

// What an actor's thread last said of itself, for other threads to read without waiting for it.
template <class Value>
class Latest {
 public:
  struct Reading {
    Value value;
    Millis age;
  };

  // For the actor's thread, which may call it at every step: `look` runs only now and then.
  template <class Look>
  void refresh(Look look) {
    constexpr Millis interval{100};
    const Millis now = clock_.now();
    if (now - taken_ < interval) return;
    Value value = look();
    const std::scoped_lock lock(mutex_);
    value_ = std::move(value);
    taken_ = now;
  }

  [[nodiscard]] Reading read() const {
    const std::scoped_lock lock(mutex_);
    return {.value = value_, .age = clock_.now() - taken_};
  }

 private:
  SystemClock clock_;
  mutable std::mutex mutex_;
  Value value_;
  Millis taken_ = clock_.now();
};

}  // namespace sidekey
