// Dates and times without a zone, counted from 1970-01-01 00:00:00.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/model/number.h"
#include "shared/model/type.h"

namespace sidekey {

constexpr int64_t nanoseconds_per_second = 1'000'000'000;
constexpr int64_t nanoseconds_per_day = 86'400 * nanoseconds_per_second;

// REQUIRES: a DATE or TIMESTAMP type.
constexpr Wide nanoseconds_per_unit(Type type) {
  return type.kind == TypeKind::date ? nanoseconds_per_day
                                     : power_of_ten(nanosecond_scale - type.scale);
}

constexpr Wide floor_divide(Wide dividend, Wide divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

// Days of `YYYY-MM-DD`.
std::optional<int64_t> parse_date(std::string_view text);
// Nanoseconds of `YYYY-MM-DD[ hh:mm[:ss[.fraction]][Z]]`, where `T` may stand for the blank.
std::optional<Wide> parse_time(std::string_view text);

std::string format_date(int64_t days);
std::string format_time(Wide nanoseconds);

}  // namespace sidekey
