#pragma once

#include <chrono>

namespace sidekey {

using Millis = std::chrono::milliseconds;

class Clock {
 public:
  virtual ~Clock() = default;
  // Never falls, and means nothing to another process.
  [[nodiscard]] virtual Millis now() const = 0;
  // Since 1970. It may jump, so nothing that keeps data safe depends on it.
  [[nodiscard]] virtual Millis calendar_time() const = 0;
};

class SystemClock final : public Clock {
 public:
  [[nodiscard]] Millis now() const override {
    return std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now().time_since_epoch());
  }
  [[nodiscard]] Millis calendar_time() const override {
    return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch());
  }
};

}  // namespace sidekey
