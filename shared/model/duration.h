// The value of an INTERVAL: some months, and a fixed length of time in which a day is 24 hours.
//
// As in PostgreSQL, a month compares as 30 days, so `1 month` equals `30 days` though each prints
// as itself. A cell is therefore its whole length in that reckoning, which alone gives its order,
// and then its months.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/model/number.h"

namespace sidekey {

struct Duration {
  int32_t months = 0;
  Wide nanoseconds = 0;
};

// The start of a cell, which equal values share.
constexpr size_t duration_length_bytes = sizeof(Wide);
constexpr size_t duration_bytes = duration_length_bytes + sizeof(int32_t);

// The result lies in `scratch`.
std::string_view encode_duration(Duration duration, std::string& scratch);
Duration decode_duration(std::string_view bytes);

// Takes `1 year 2 months 3 days 04:05:06.5` with any of its parts and signs, other units down to
// nanoseconds, ISO 8601's `P1DT2H`, and SQL's `INTERVAL '1 02:00:00' DAY TO SECOND`.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

}  // namespace sidekey
