#include "formats/input/spelling_evidence.h"

#include <algorithm>
#include <array>

#include "shared/base/text.h"
#include "shared/model/binary_text.h"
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
constexpr int truth_pattern = 1;
constexpr int other_truth_pattern = 2;  // Not all in small letters.
constexpr int whole_pattern = 3;
constexpr int thousands_pattern = 4;  // This and the next take two: with a last 0, and without.
constexpr int fraction_pattern = 6;   // And so on, by the digits after the point.
constexpr int time_pattern = 40;      // This takes eight.

int time_pattern_of(std::string_view text) {
  const auto time = read_time(text);
  if (!time) return no_pattern;
  const bool is_fine = time->nanoseconds % 1000 != 0;
  const bool is_far = time->nanoseconds != static_cast<int64_t>(time->nanoseconds);
  return time_pattern + (time->has_offset ? 1 : 0) + (is_fine ? 2 : 0) + (is_far ? 4 : 0);
}

int pattern_of(std::string_view text) {
  constexpr size_t double_digits = 15;
  constexpr size_t fixed_fraction_max = 6;
  if (text.size() == 10 && text[4] == '-') return parse_date(text) ? date_pattern : no_pattern;
  if (text.size() >= 19 && text[4] == '-') return time_pattern_of(text);
  if (!text.empty() && text[0] > '9' && is_truth(text))
    return text == "true" || text == "false" ? truth_pattern : other_truth_pattern;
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

// What people and programs write for a missing cell.
bool stands_for_missing(std::string_view text) {
  const auto is = [&](std::string_view word) { return equal_ignoring_case(text, word); };
  // Every short cell of a text column comes here, so most are turned away by one letter.
  switch (text.empty() ? '-' : text[0]) {
    case '-':
    case '?': return text.size() <= 1;
    case '#': return is("#N/A");
    case '\\': return is("\\N");
    case 'n':
    case 'N':
      return text.size() > 1 && text.size() <= 4 &&
             (is("NA") || is("N/A") || is("null") || is("none") || is("NaN") || is("NaT"));
    default: return false;
  }
}

// Types that are read only where the user names them.
bool is_typed_in_text(std::string_view text) {
  constexpr size_t uuid_size = 36;
  std::string scratch;
  return text.size() == 1 ? text[0] == 't' || text[0] == 'f'
                          : text.size() == uuid_size && text[8] == '-' && parse_uuid(text, scratch);
}

// Too long for a truth or a missing cell, and neither a number, a date nor a UUID.
bool is_plain_words(std::string_view text) {
  return text.size() > 5 && text.front() > '9' && text.back() > '9' &&
         (text.size() <= 8 || text[8] != '-');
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
  evidence.merge(other.evidence);
  spellings.merge(other.spellings);
}

void ColumnSampler::add(std::string_view text, FieldKind kind) {
  SpellingEvidence& found = column_.spellings;
  if (kind == FieldKind::quoted) found.note(Sign::quoted);
  // JSON has no other way to write these numbers.
  if (kind == FieldKind::json_string &&
      (text == "NaN" || text == "Infinity" || text == "-Infinity"))
    kind = FieldKind::json_number;
  found.note(kind == FieldKind::json_number ? Sign::json_number : Sign::not_json_number);
  if (kind == FieldKind::json_string) found.note(Sign::json_string);
  const bool is_known_text = !found.odd.empty() && column_.evidence.rules_out_all();
  if (is_known_text && is_plain_words(text)) {
    ++found.cells;
    return;
  }
  const int pattern = pattern_of(text);
  if (pattern != no_pattern) {
    ++found.cells;
    ++found.plain_cells;
    if (((patterns_seen_ >> pattern) & 1) != 0) return;
    patterns_seen_ |= uint64_t{1} << pattern;
    study(text, kind == FieldKind::json_number);
    return;
  }
  const std::string_view bare = trimmed(text);
  // Once the column is known to be text, only a date with a month's name is worth a look.
  const bool is_word = bare.empty() || (!is_digit(bare[0]) && bare[0] != '-');
  const bool may_be_date = bare.size() > 9 && is_digit(bare.back()) && bare.contains(' ');
  bool looks_typed =
      (!is_known_text || !is_word || may_be_date) && study(text, kind == FieldKind::json_number);
  if (!looks_typed && is_typed_in_text(bare)) {
    looks_typed = true;
    found.note(Sign::typed_in_text);
  }
  found.plain_cells += looks_typed ? 1 : 0;
  found.cells += looks_typed || !stands_for_missing(bare) ? 1 : 0;
}

bool ColumnSampler::study(std::string_view text, bool is_json_number) {
  SpellingEvidence& found = column_.spellings;
  column_.evidence.add(text);
  if (is_json_number) {
    for (TypeEvidence* each : {&found.point, &found.comma}) each->add(text);
    for (TypeEvidence* each : {&found.day_first, &found.month_first}) add_reading(*each, {});
    if (!found.shows(Sign::inexact) && !is_exact_double(text)) found.note(Sign::inexact);
    return true;
  }
  // A typed column takes a cell without its spaces, so that is where its spelling shows. But no
  // type is inferred from it, since none would print them.
  const std::string_view spelled = text.size() > spelled_bytes_max ? "" : trimmed(text);
  const bool is_number = study_number(spelled);
  const bool is_date = study_date(is_number ? "" : spelled);
  if ((is_number || is_date) && spelled == text) return true;
  for (TypeEvidence* each : {&found.point, &found.comma, &found.day_first, &found.month_first})
    add_reading(*each, {});
  const bool is_other_type = is_truth(spelled) || read_time_of_day(spelled).has_value();
  if (found.odd.empty() && !(is_other_type && spelled == text))
    found.odd = text.empty() ? R"("")" : text.substr(0, kept_bytes_max);
  return is_number || is_date || is_other_type;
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
