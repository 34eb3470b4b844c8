// The zones and the calendar in which other programs have stored times.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace sidekey {

// Before 1582-10-15, older Java counts days in the Julian calendar. This gives the Gregorian day
// with the same year, month and day, which is the date that the writer was given.
int64_t days_from_julian(int64_t days);

// Offsets are seconds east of Greenwich, and instants are seconds from 1970.
class TimeZone {
 public:
  TimeZone() = default;  // UTC.
  // Takes a name of the zone database, or a fixed offset such as `GMT+08:00`. Refuses others.
  explicit TimeZone(std::string_view name);

  [[nodiscard]] bool is_utc() const { return rules_ == nullptr && fixed_offset_ == 0; }
  [[nodiscard]] int64_t offset_at(int64_t instant) const;
  // As java.util.TimeZone has it, which gives all times before 1900 today's standard offset.
  [[nodiscard]] int64_t old_java_offset_at(int64_t instant) const;
  // When the zone's clocks showed `clock`; the first time, if they did so twice.
  [[nodiscard]] int64_t instant_of(int64_t clock) const;

  static constexpr int64_t start_of_1900 = -2'208'988'800;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
  int64_t fixed_offset_ = 0;
};

}  // namespace sidekey
