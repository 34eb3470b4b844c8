#include "formats/columnar/time_zone.h"

#include <absl/time/time.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/calendar.h"

namespace sidekey {
namespace {

// As Java names them: GMT+8, UTC-05:30, +0800.
std::optional<int64_t> parse_fixed_offset(std::string_view name) {
  if (name.starts_with("GMT") || name.starts_with("UTC")) name.remove_prefix(3);
  if (name.empty() || name == "Z") return 0;
  if (name[0] != '+' && name[0] != '-') return std::nullopt;
  std::string digits(name.substr(1));
  std::erase(digits, ':');
  unsigned number = 0;
  const char* end = digits.data() + digits.size();
  if (digits.empty() || digits.size() > 4 || std::from_chars(digits.data(), end, number).ptr != end)
    return std::nullopt;
  const int64_t minutes = digits.size() <= 2 ? number * 60 : (number / 100 * 60) + (number % 100);
  return (name[0] == '-' ? -60 : 60) * minutes;
}

// A file must not make this process open a path of its choice.
bool may_be_in_database(std::string_view name) {
  return !name.starts_with('/') && name != "localtime" && std::ranges::all_of(name, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("/_+-").contains(c);
  });
}

}  // namespace

int64_t days_from_julian(int64_t days) {
  constexpr int64_t first_gregorian_day = -141'427;
  if (days >= first_gregorian_day) return days;
  // Years that start in March end in their leap day, and their months have a regular length.
  constexpr int64_t julian_march_of_year_0 = -719'470;
  const int64_t since = days - julian_march_of_year_0;
  const auto year = static_cast<int64_t>(floor_divide((4 * since) + 3, 1461));
  const auto in_year = static_cast<unsigned>(since - floor_divide(Wide{year} * 1461, 4));
  const unsigned after_march = ((5 * in_year) + 2) / 153;
  const unsigned day = in_year - (((153 * after_march) + 2) / 5) + 1;
  return after_march < 10 ? days_of_date(year, after_march + 3, day)
                          : days_of_date(year + 1, after_march - 9, day);
}

struct TimeZone::Rules {
  absl::TimeZone zone;
};

TimeZone::TimeZone(std::string_view name) {
  if (const auto fixed = parse_fixed_offset(name)) {
    fixed_offset_ = *fixed;
    return;
  }
  Rules rules;
  if (!may_be_in_database(name) || !absl::LoadTimeZone(std::string(name), &rules.zone))
    refuse("its times are in the zone {}, which the time zone database lacks", quote(name));
  rules_ = std::make_shared<Rules>(rules);
}

int64_t TimeZone::offset_at(int64_t instant) const {
  return rules_ ? rules_->zone.At(absl::FromUnixSeconds(instant)).offset : fixed_offset_;
}

int64_t TimeZone::old_java_offset_at(int64_t instant) const {
  if (instant >= start_of_1900) return offset_at(instant);
  constexpr int64_t january_of_2037 = 2'115'590'400;
  constexpr int64_t half_year = 182 * 86'400;
  return std::min(offset_at(january_of_2037), offset_at(january_of_2037 + half_year));
}

int64_t TimeZone::instant_of(int64_t clock) const {
  if (!rules_) return clock - fixed_offset_;
  return absl::ToUnixSeconds(rules_->zone.At(absl::CivilSecond(1970) + clock).pre);
}

}  // namespace sidekey
