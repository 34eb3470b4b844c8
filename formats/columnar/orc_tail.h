// What the ORC library does not offer, taken from the footer's own protocol buffer. `tail` is as
// orc::Reader::getSerializedFileTail gives it.
#pragma once

#include <optional>
#include <string>

namespace sidekey {

// Whether dates before 1582-10-15 are Julian, if the footer says.
std::optional<bool> states_julian_calendar(const std::string& tail);

// The library's conversion of times knows neither the offsets that Java gives old ones, nor zones
// such as GMT+08:00, in whose stripes it reads no column at all. So it is shown a file of just that
// stripe, whose zone is UTC and whose every TIMESTAMP is an instant. It then leaves times as they
// are stored, counted from 2015 in the writer's zone.
struct StripeWithoutZone {
  std::string tail;
  // To be read as if they followed the stripe's footer. They name its zone again, and of a field
  // that is given twice the last counts.
  std::string added_bytes;
};
StripeWithoutZone stripe_without_zone(const std::string& tail, size_t stripe, bool is_compressed);

}  // namespace sidekey
