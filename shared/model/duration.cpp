#include "shared/model/duration.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>

#include "shared/base/scanner.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/calendar.h"

namespace sidekey {
namespace {

constexpr int64_t second = nanoseconds_per_second;
constexpr int64_t day = nanoseconds_per_day;
constexpr Wide nanoseconds_per_month = Wide{30} * day;
// Past any count of seconds in 64 bits, and far from overflowing when parts are added up.
constexpr Wide nanoseconds_max = power_of_ten(29);

struct Unit {
  std::string_view names;  // Each may also end in `s`.
  int32_t months = 0;
  int64_t nanoseconds = 0;
};

constexpr auto units = std::to_array<Unit>({
    {.names = "year yr y", .months = 12},
    {.names = "month mon", .months = 1},
    {.names = "week w", .nanoseconds = 7 * day},
    {.names = "day d", .nanoseconds = day},
    {.names = "hour hr h", .nanoseconds = 3600 * second},
    {.names = "millisecond ms", .nanoseconds = 1'000'000},
    {.names = "minute min m", .nanoseconds = 60 * second},
    {.names = "second sec s", .nanoseconds = second},
    {.names = "microsecond us", .nanoseconds = 1000},
    {.names = "nanosecond ns", .nanoseconds = 1},
});

const Unit* find_unit(std::string_view word) {
  const bool plural = word.ends_with('s') || word.ends_with('S');
  for (const Unit& unit : units)
    for (const auto part : std::views::split(unit.names, ' '))
      if (const std::string_view name(part);
          equal_ignoring_case(word, name) ||
          (plural && equal_ignoring_case(word.substr(0, word.size() - 1), name)))
        return &unit;
  return nullptr;
}

std::string_view take_any_of(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

// Adds up the parts of a text. One that is not exact, or is too large, spoils the sum.
class Sum {
 public:
  void add(std::string_view amount, std::string_view unit_name, int sign = 1) {
    const Unit* unit = find_unit(unit_name);
    const auto number = Number::parse(amount);
    const auto [billionths, exact] = number.value_or(Number()).scaled(nanosecond_scale);
    const Wide worth = unit == nullptr ? 0 : unit->months + unit->nanoseconds;
    Wide product = 0;
    if (unit == nullptr || !number || !exact ||
        __builtin_mul_overflow(billionths, worth * sign, &product) || product % second != 0) {
      spoilt_ = true;
      return;
    }
    (unit->months != 0 ? months_ : nanoseconds_) += product / second;
    has_parts_ = true;
  }

  // Fields between `marks`, of which the first is in `units[0]`. One sign stands before them all.
  void add_fields(std::string_view text, std::string_view marks,
                  std::span<const std::string_view> unit_names) {
    const int sign = text.starts_with('-') ? -1 : 1;
    if (sign < 0 || text.starts_with('+')) text.remove_prefix(1);
    for (const std::string_view unit : unit_names) {
      add(take_any_of(text, "0123456789."), unit, sign);
      if (text.empty()) return;
      if (!marks.contains(text[0])) break;
      text.remove_prefix(1);
    }
    spoilt_ = true;
  }

  [[nodiscard]] std::optional<Duration> total() const {
    if (spoilt_ || !has_parts_ || months_ != static_cast<int32_t>(months_) ||
        nanoseconds_ > nanoseconds_max || nanoseconds_ < -nanoseconds_max)
      return std::nullopt;
    return Duration{.months = static_cast<int32_t>(months_), .nanoseconds = nanoseconds_};
  }

 private:
  Wide months_ = 0;
  Wide nanoseconds_ = 0;
  bool has_parts_ = false;
  bool spoilt_ = false;
};

constexpr auto sql_fields =
    std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});

std::optional<Duration> parse_in_words(std::string_view text) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  Sum sum;
  for (take_any_of(text, " "); !text.empty(); take_any_of(text, " ,")) {
    const std::string_view amount = take_any_of(text, "+-0123456789.:");
    if (amount.empty()) return std::nullopt;
    take_any_of(text, " ");
    amount.contains(':') ? sum.add_fields(amount, ":", std::span(sql_fields).last(3))
                         : sum.add(amount, take_any_of(text, letters));
  }
  return sum.total();
}

// `text` is what follows the P.
std::optional<Duration> parse_iso(std::string_view text, int sign) {
  Sum sum;
  for (bool in_time = false; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == 'T' && !std::exchange(in_time, true)) continue;
    const std::string_view amount = take_any_of(text, "+-0123456789.");
    if (text.empty()) return std::nullopt;
    sum.add(amount, text[0] == 'M' && !in_time ? "month" : text.substr(0, 1), sign);
  }
  return sum.total();
}

// `text` is what follows INTERVAL and its opening quote.
std::optional<Duration> parse_sql(std::string_view text) {
  const size_t close = text.find('\'');
  if (close == std::string_view::npos) return std::nullopt;
  Scanner in("an interval", text.substr(close + 1));
  if (in.at_end()) return parse_in_words(text.substr(0, close));
  const auto read_field = [&] {
    return std::ranges::find_if(sql_fields,
                                [&](std::string_view name) { return in.accept_keyword(name); });
  };
  const auto* first = read_field();
  const auto* last = in.accept_keyword("TO") ? read_field() : first;
  if (last == sql_fields.end() || first > last || !in.at_end()) return std::nullopt;
  Sum sum;
  sum.add_fields(text.substr(0, close), "- :", {first, last + 1});
  return sum.total();
}

}  // namespace

std::string_view encode_duration(Duration duration, std::string& scratch) {
  scratch.clear();
  append_ordered_wide(scratch, (duration.months * nanoseconds_per_month) + duration.nanoseconds);
  append_fixed(scratch, std::byteswap(duration.months));
  return scratch;
}

Duration decode_duration(std::string_view bytes) {
  ByteReader in(bytes);
  const Wide length = read_ordered_wide(in.take(duration_length_bytes));
  const int32_t months = std::byteswap(in.fixed<int32_t>());
  return {.months = months, .nanoseconds = length - (months * nanoseconds_per_month)};
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::string_view sql_start = "INTERVAL '";
  constexpr size_t size_max = 200;
  if (text.size() > size_max) return std::nullopt;
  if (text.starts_with('P')) return parse_iso(text.substr(1), 1);
  if (text.starts_with("-P")) return parse_iso(text.substr(2), -1);
  if (text.starts_with(sql_start)) return parse_sql(text.substr(sql_start.size()));
  return parse_in_words(text);
}

std::string format_duration(Duration duration) {
  std::string text;
  const auto add_part = [&](Wide count, std::string_view unit) {
    if (count != 0)
      text += fmt::format("{} {}{} ", count, unit, count == 1 || count == -1 ? "" : "s");
  };
  add_part(duration.months / 12, "year");
  add_part(duration.months % 12, "month");
  add_part(duration.nanoseconds / day, "day");
  const auto rest = static_cast<int64_t>(duration.nanoseconds % day);
  if (rest == 0 && !text.empty()) return text.substr(0, text.size() - 1);
  return text + (rest < 0 ? "-" : "") + format_time_of_day(std::abs(rest));
}

}  // namespace sidekey
