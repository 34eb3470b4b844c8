#include "shared/model/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace sidekey {
namespace {

constexpr size_t date_size = 10;

// Takes `lead` and then exactly `count` digits.
bool take_field(std::string_view& text, std::string_view lead, size_t count, int& field) {
  if (!text.starts_with(lead) || text.size() < lead.size() + count) return false;
  field = 0;
  for (const char digit : text.substr(lead.size(), count)) {
    if (digit < '0' || digit > '9') return false;
    field = (field * 10) + (digit - '0');
  }
  text.remove_prefix(lead.size() + count);
  return true;
}

std::optional<int64_t> parse_time_of_day(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  int hour = 0;
  int minute = 0;
  int second = 0;
  int fraction = 0;
  if (!take_field(text, text.starts_with('T') ? "T" : " ", 2, hour) ||
      !take_field(text, ":", 2, minute))
    return std::nullopt;
  if (!text.empty() && !take_field(text, ":", 2, second)) return std::nullopt;
  if (!text.empty()) {
    const size_t digits = text.size() - 1;
    if (digits == 0 || digits > nanosecond_scale || !take_field(text, ".", digits, fraction))
      return std::nullopt;
    fraction *= static_cast<int>(power_of_ten(nanosecond_scale - digits));
  }
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return (((hour * 3600) + (minute * 60) + second) * nanoseconds_per_second) + fraction;
}

}  // namespace

std::optional<int64_t> parse_date(std::string_view text) {
  if (text.size() != date_size || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto digit = [&](size_t at) { return static_cast<uint8_t>(text[at] - '0'); };
  if (std::max({digit(0), digit(1), digit(2), digit(3), digit(5), digit(6), digit(8), digit(9)}) >
      9)
    return std::nullopt;
  const auto pair = [&](size_t at) { return (digit(at) * 10) + digit(at + 1); };
  const std::chrono::year_month_day date =
      std::chrono::year((pair(0) * 100) + pair(2)) / pair(5) / pair(8);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<Wide> parse_time(std::string_view text) {
  const auto days = parse_date(text.substr(0, date_size));
  if (!days) return std::nullopt;
  const auto time_of_day = text.size() == date_size ? 0 : parse_time_of_day(text.substr(date_size));
  if (!time_of_day) return std::nullopt;
  return (Wide{*days} * nanoseconds_per_day) + *time_of_day;
}

std::string format_date(int64_t days) {
  // The calendar repeats every 400 years, which keeps any year within std::chrono's range.
  constexpr int64_t days_per_cycle = 146'097;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days % days_per_cycle))};
  return fmt::format("{:04}-{:02}-{:02}",
                     static_cast<int>(date.year()) + (days / days_per_cycle * 400),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string format_time(Wide nanoseconds) {
  const Wide days = floor_divide(nanoseconds, nanoseconds_per_day);
  const auto in_day = static_cast<int64_t>(nanoseconds - (days * nanoseconds_per_day));
  const int64_t seconds = in_day / nanoseconds_per_second;
  std::string text = fmt::format("{} {:02}:{:02}:{:02}", format_date(static_cast<int64_t>(days)),
                                 seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (const int64_t fraction = in_day % nanoseconds_per_second; fraction != 0) {
    text += fmt::format(".{:09}", fraction);
    text.erase(text.find_last_not_of('0') + 1);
  }
  return text;
}

}  // namespace sidekey
