#include "shared/model/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "shared/base/text.h"
#include "shared/model/calendar.h"

namespace sidekey {
namespace {

constexpr size_t group_digits = 3;
constexpr size_t year_digits = 4;

// Takes text apart from the left.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  bool accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  template <class Test>
  std::string_view take_while(Test test) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view digits() { return take_while(is_digit); }
  std::string_view letters() {
    return take_while([](unsigned char c) { return std::isalpha(c) != 0; });
  }

 private:
  std::string_view rest_;
};

bool append_groups(Cursor& in, std::string_view first, std::string_view other_mark,
                   std::string& out) {
  for (const std::string_view mark :
       std::array<std::string_view, 6>{other_mark, " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (!in.rest().starts_with(mark)) continue;
    if (first.size() > group_digits || first[0] == '0') return false;
    while (in.accept(mark)) {
      const std::string_view group = in.digits();
      if (group.size() != group_digits) return false;
      out += group;
    }
    break;
  }
  return true;
}

bool respell_number(Cursor in, bool decimal_comma, std::string& out) {
  out = in.accept("-") ? "-" : "";
  const std::string_view first = in.digits();
  out += first;
  if (first.empty() || !append_groups(in, first, decimal_comma ? "." : ",", out)) return false;
  if (in.accept(decimal_comma ? "," : ".")) {
    const std::string_view fraction = in.digits();
    if (fraction.empty()) return false;
    out.append(".").append(fraction);
  }
  out += in.rest();
  if (!in.accept("e") && !in.accept("E")) return in.rest().empty();
  if (!in.accept("-")) in.accept("+");
  return !in.digits().empty() && in.rest().empty();
}

// Empty unless `name` is an English month's name, or its first three letters.
std::string month_number(std::string_view name) {
  constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
  for (size_t i = 0; i < names.size(); ++i)
    if (equal_ignoring_case(name, names[i]) || equal_ignoring_case(name, names[i].substr(0, 3)))
      return std::to_string(i + 1);
  return {};
}

struct DateParts {
  std::string_view year;
  std::string month;
  std::string_view day;
};

DateParts read_date(Cursor& in, bool day_first) {
  if (const std::string_view name = in.letters(); !name.empty()) {
    if (!in.accept(" ")) return {};
    const std::string_view day = in.digits();
    in.accept(",");
    if (!in.accept(" ")) return {};
    return {.year = in.digits(), .month = month_number(name), .day = day};
  }
  const std::string_view first = in.digits();
  const std::string_view mark = in.rest().substr(0, 1);
  if (mark.find_first_of("/.- ") != 0) return {};
  in.accept(mark);
  const std::string_view name = in.letters();
  const std::string second = name.empty() ? std::string(in.digits()) : month_number(name);
  if ((name.empty() && mark == " ") || !in.accept(mark)) return {};
  const std::string_view third = in.digits();
  if (first.size() == year_digits) {
    // 2024.1.5 is more often a version.
    if (mark == "." && second.size() + third.size() < 4) return {};
    return {.year = first, .month = second, .day = third};
  }
  if (day_first || !name.empty()) return {.year = third, .month = second, .day = first};
  return {.year = third,
          .month = std::string(first),
          .day = std::string_view(third.begin() - 1 - second.size(), second.size())};
}

// As in ` 9:05`, ` 09:05:30.25` and ` 9:05 PM`.
bool append_time(Cursor in, std::string& out) {
  if (!in.accept(" ")) return false;
  const std::string_view digits = in.digits();
  if (digits.empty() || digits.size() > 2) return false;
  int hour = std::stoi(std::string(digits));
  const std::string_view rest =
      in.take_while([](char c) { return is_digit(c) || c == ':' || c == '.'; });
  if (!in.rest().empty()) {
    in.accept(" ");
    const bool after_noon = equal_ignoring_case(in.rest(), "pm");
    if (hour > 12 || (!after_noon && !equal_ignoring_case(in.rest(), "am"))) return false;
    hour = (hour % 12) + (after_noon ? 12 : 0);
  }
  out += fmt::format(" {:02}{}", hour, rest);
  return true;
}

bool respell_date(std::string_view text, bool day_first, std::string& out) {
  Cursor in(text);
  const DateParts date = read_date(in, day_first);
  if (date.year.size() != year_digits) return false;
  out = fmt::format("{}-{:0>2}-{:0>2}", date.year, date.month, date.day);
  // What sidekey reads already keeps its spelling, and so is inferred only as it would be printed.
  if (text.starts_with(out) && parse_time(text)) {
    out = text;
    return true;
  }
  if (in.rest().empty()) return parse_time(out).has_value();
  const auto time = append_time(in, out) ? parse_time(out) : std::nullopt;
  if (time) out = format_time(*time);
  return time.has_value();
}

}  // namespace

std::optional<std::string_view> respell(std::string_view text, Spelling spelling,
                                        std::string& scratch) {
  if (spelling == Spelling::plain) return text;
  const bool readable = spelling == Spelling::point || spelling == Spelling::comma
                            ? respell_number(Cursor(text), spelling == Spelling::comma, scratch)
                            : respell_date(text, spelling == Spelling::day_first, scratch);
  return readable ? std::optional<std::string_view>(scratch) : std::nullopt;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace sidekey
