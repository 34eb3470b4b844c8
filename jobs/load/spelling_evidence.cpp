#include "jobs/load/spelling_evidence.h"

#include <algorithm>
#include <array>

#include "shared/model/calendar.h"
#include "shared/model/value.h"

namespace sidekey {
namespace {

constexpr size_t kept_bytes_max = 100;
constexpr size_t spelled_bytes_max = 400;

// Most cells are short plain numbers and dates. These fall into a few patterns, whose members all
// give the same evidence, so only the first of each is studied.
constexpr int no_pattern = -1;
constexpr int date_pattern = 0;
constexpr int time_pattern = 1;
constexpr int t_time_pattern = 2;  // With a T before the time.
constexpr int whole_pattern = 3;
constexpr int thousands_pattern = 4;  // This and the next take two: with a last 0, and without.
constexpr int fraction_pattern = 6;   // And so on, by the digits after the point.

int pattern_of(std::string_view text) {
  constexpr size_t double_digits = 15;
  constexpr size_t fixed_fraction_max = 6;
  if (text.size() == 10 && text[4] == '-') return parse_date(text) ? date_pattern : no_pattern;
  if (text.size() >= 19 && text[4] == '-' && (text.size() == 19 || text[10] == 'T') &&
      parse_time(text))
    return text[10] == 'T' ? t_time_pattern : time_pattern;
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.size() > double_digits) return no_pattern;
  size_t point = 0;
  while (point < text.size() && is_digit(text[point])) ++point;
  if (point == 0) return no_pattern;
  const bool small = text[0] == '0';
  if (small && (point > 1 || (negative && text.find_first_not_of("0.") == std::string_view::npos)))
    return no_pattern;
  if (point == text.size()) return whole_pattern;
  const std::string_view fraction = text.substr(point + 1);
  if (text[point] != '.' || fraction.empty() || !std::ranges::all_of(fraction, is_digit) ||
      (small && fraction.size() > fixed_fraction_max))
    return no_pattern;
  const int last_zero = text.back() == '0' ? 1 : 0;
  if (fraction.size() == 3 && point <= 3 && !small) return thousands_pattern + last_zero;
  return fraction_pattern + (2 * static_cast<int>(fraction.size())) + last_zero;
}

bool is_exact_double(std::string_view text) {
  constexpr Type type{.kind = TypeKind::float64};
  std::string scratch;
  const auto cell = parse_cell(type, text, scratch);
  if (!cell || rounds_whole_number(type, text, *cell)) return false;
  const auto written = Number::parse(text);
  const auto held = Number::parse(format_cell(type, *cell));
  return !written || (held && held->ordered() == written->ordered());
}

bool is_ambiguous(const SpellingEvidence& evidence) {
  return evidence.shows(Sign::either_comma) || evidence.shows(Sign::either_point) ||
         evidence.shows(Sign::either_order);
}

// The empty text is of no type.
void add_reading(TypeEvidence& evidence, std::optional<std::string_view> plain) {
  evidence.add(plain.value_or(""));
}

}  // namespace

Type SpellingEvidence::type_in(Spelling spelling) const {
  const std::array all{&point, &comma, &day_first, &month_first};
  return all.at(static_cast<size_t>(spelling) - 1)->type();
}

void SpellingEvidence::merge(const SpellingEvidence& other) {
  point.merge(other.point);
  comma.merge(other.comma);
  day_first.merge(other.day_first);
  month_first.merge(other.month_first);
  if (example.empty() || (is_ambiguous(other) && !is_ambiguous(*this))) example = other.example;
  if (odd.empty()) odd = other.odd;
  signs |= other.signs;
  cells += other.cells;
  plain_cells += other.plain_cells;
}

void SpellingEvidence::close_file() {
  if (is_ambiguous(*this) && !shows(Sign::only_point) && !shows(Sign::only_comma) &&
      !shows(Sign::only_day) && !shows(Sign::only_month))
    note(Sign::open_in_a_file);
}

void FileColumn::merge(const FileColumn& other) {
  if (other.type) type = other.type;
  evidence.merge(other.evidence);
  spellings.merge(other.spellings);
}

void ColumnSampler::add(std::string_view text, FieldKind kind) {
  SpellingEvidence& found = column_.spellings;
  ++found.cells;
  // JSON has no other way to write these numbers.
  if (kind == FieldKind::json_string &&
      (text == "NaN" || text == "Infinity" || text == "-Infinity"))
    kind = FieldKind::json_number;
  found.note(kind == FieldKind::json_number ? Sign::json_number : Sign::not_json_number);
  if (kind == FieldKind::json_string) found.note(Sign::json_string);
  if (!found.odd.empty() && column_.evidence.rules_out_all()) {
    const std::string_view bare = trimmed(text);
    if (bare.empty() || (!is_digit(bare[0]) && bare[0] != '-')) return;
  }
  if (const int pattern = pattern_of(text); pattern != no_pattern) {
    ++found.plain_cells;
    if (((patterns_seen_ >> pattern) & 1) != 0) return;
    patterns_seen_ |= uint64_t{1} << pattern;
  }
  study(text, kind == FieldKind::json_number);
}

void ColumnSampler::study(std::string_view text, bool is_json_number) {
  SpellingEvidence& found = column_.spellings;
  column_.evidence.add(text);
  if (is_json_number) {
    for (TypeEvidence* each : {&found.point, &found.comma}) each->add(text);
    for (TypeEvidence* each : {&found.day_first, &found.month_first}) add_reading(*each, {});
    if (!found.shows(Sign::inexact) && !is_exact_double(text)) found.note(Sign::inexact);
    return;
  }
  // A typed column takes a cell without its spaces, so that is where its spelling shows. But no
  // type is inferred from it, since none would print them.
  const std::string_view spelled = text.size() > spelled_bytes_max ? "" : trimmed(text);
  const bool is_number = study_number(spelled);
  const bool is_date = study_date(is_number ? "" : spelled);
  if ((is_number || is_date) && spelled == text) return;
  for (TypeEvidence* each : {&found.point, &found.comma, &found.day_first, &found.month_first})
    add_reading(*each, {});
  if (found.odd.empty()) found.odd = text.substr(0, kept_bytes_max);
}

bool ColumnSampler::study_number(std::string_view text) {
  SpellingEvidence& found = column_.spellings;
  std::array<std::string, 2> scratch;
  const auto point = respell(text, Spelling::point, scratch[0]);
  const auto comma = respell(text, Spelling::comma, scratch[1]);
  add_reading(found.point, point);
  add_reading(found.comma, comma);
  if (!point && !comma)
    found.note(Sign::no_number);
  else if (!comma)
    *point == text ? found.note(Sign::only_point) : witness(Sign::only_point, text);
  else if (!point)
    witness(text.contains(',') ? Sign::only_comma : Sign::many_points, text);
  else if (*point != *comma)
    witness(text.contains(',') ? Sign::either_comma : Sign::either_point, text);
  else if (text.contains(' '))
    witness(Sign::spaced, text);
  else if (*point != text && found.example.empty())
    found.example = text;
  return point || comma;
}

bool ColumnSampler::study_date(std::string_view text) {
  SpellingEvidence& found = column_.spellings;
  std::array<std::string, 2> scratch;
  const auto day = respell(text, Spelling::day_first, scratch[0]);
  const auto month = respell(text, Spelling::month_first, scratch[1]);
  add_reading(found.day_first, day);
  add_reading(found.month_first, month);
  if (!day && !month) return false;
  if (!day || !month)
    witness(day ? Sign::only_day : Sign::only_month, text);
  else if (*day != *month)
    witness(Sign::either_order, text);
  else if (*day != text && found.example.empty())
    found.example = text;
  return true;
}

void ColumnSampler::witness(Sign sign, std::string_view text) {
  SpellingEvidence& found = column_.spellings;
  const bool was_ambiguous = is_ambiguous(found);
  found.note(sign);
  if (found.example.empty() || was_ambiguous != is_ambiguous(found)) found.example = text;
}

}  // namespace sidekey
