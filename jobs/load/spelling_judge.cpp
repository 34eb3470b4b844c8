#include "jobs/load/spelling_judge.h"

#include "shared/base/text.h"

namespace sidekey {
namespace {

bool may_be_numbers(const SpellingEvidence& found) {
  return !found.shows(Sign::json_string) &&
         (is_numeric(found.type_in(Spelling::point)) || is_numeric(found.type_in(Spelling::comma)));
}

bool may_be_dates(const SpellingEvidence& found) {
  return has_date(found.type_in(Spelling::day_first)) ||
         has_date(found.type_in(Spelling::month_first));
}

[[noreturn]] void refuse_ambiguous(const FileColumn& column, std::string_view doubt,
                                   std::string_view option) {
  refuse("column {} holds {}, and {}; say which with {}, or keep the text with " SETTING(
             "types") " {}=STRING",
         quote(column.name), quote(column.spellings.example), doubt, option,
         printable(column.name));
}

// For a column that was inferred to be a STRING.
std::string note_on_text(const FileColumn& column) {
  const SpellingEvidence& found = column.spellings;
  if (column.evidence.has_untyped_numbers() && !found.shows(Sign::json_string))
    return note_on_numbers(column.name);
  if (found.plain_cells == 0 || 2 * found.plain_cells < found.cells) return {};
  const std::string start = fmt::format("Column {} is a STRING, since", quote(column.name));
  if (found.shows(Sign::typed_in_text) && found.plain_cells == found.cells)
    return fmt::format("{} only " SETTING("types") " makes a UUID or a BOOLEAN of text such as {}.",
                       start, quote(found.odd));
  if (!found.odd.empty())
    return fmt::format("{} it holds {}; see " SETTING("null") " and " SETTING("types") ".", start,
                       quote(found.odd));
  if (found.shows(Sign::json_string) && !found.shows(Sign::no_number))
    return start + " it has numbers in JSON strings; see " SETTING("types") ".";
  if (!found.shows(Sign::no_number)) return note_on_numbers(column.name);
  return start + " no one type holds all its cells as they are meant; see " SETTING("types") ".";
}

std::string segment_state(const FileColumn& column, const Reading& reading) {
  const SpellingEvidence& found = column.spellings;
  std::string scratch;
  if (const auto plain = respell(found.example, reading.spelling, scratch);
      plain && *plain != found.example)
    return fmt::format("Column {} is read as in {} = {}.", quote(column.name), quote(found.example),
                       *plain);
  return {};
}

}  // namespace

SpellingJudge::SpellingJudge(const LoadRequest& request, std::span<const FileShape> shapes)
    : request_(request) {
  for (const FileShape& shape : shapes) {
    has_commas_ |= shape.file.layout.delimiter == ',';
    has_semicolons_ |= shape.file.layout.delimiter == ';';
    has_other_forms_ |= shape.file.layout.delimiter != ';';
  }
}

void SpellingJudge::hear(const FileColumn& column, std::optional<Type> given) {
  const SpellingEvidence& found = column.spellings;
  const auto count = [&](Sign one, Sign other) {
    if (found.shows(one) != found.shows(other)) others_.note(found.shows(one) ? one : other);
  };
  if (given ? is_numeric(*given) : !found.shows(Sign::no_number) && !found.shows(Sign::json_string))
    count(Sign::only_point, Sign::only_comma);
  if (given ? has_date(*given) : may_be_dates(found)) count(Sign::only_day, Sign::only_month);
}

Reading SpellingJudge::judge(const FileColumn& column, std::optional<Type> given) const {
  Reading reading = given ? Reading{.type = *given} : infer(column);
  if (given && is_numeric(*given)) reading.spelling = number_spelling(column, /*typed=*/true);
  if (given && has_date(*given)) reading.spelling = date_spelling(column);
  reading.note =
      !given && is_text(reading.type) ? note_on_text(column) : segment_state(column, reading);
  return reading;
}

Reading SpellingJudge::infer(const FileColumn& column) const {
  const SpellingEvidence& found = column.spellings;
  if (may_be_numbers(found))
    if (const Spelling spelling = number_spelling(column, /*typed=*/false);
        spelling != Spelling::plain && is_numeric(found.type_in(spelling)))
      return {.type = found.type_in(spelling), .spelling = spelling};
  if (may_be_dates(found)) {
    // Dates in another order than the user said are bad rows, and no text.
    const Type day_first = found.type_in(Spelling::day_first);
    return {.type = has_date(day_first) ? day_first : found.type_in(Spelling::month_first),
            .spelling = date_spelling(column)};
  }
  Type written = column.evidence.type();
  if (found.shows(Sign::json_string) && written.kind != TypeKind::time) written = {};
  // A JSON number is a value, and not a spelling: 1.0 beside 2.25 loses nothing as a DOUBLE.
  if (is_text(written) && found.shows(Sign::json_number) && !found.shows(Sign::not_json_number) &&
      !found.shows(Sign::inexact))
    return {.type = {.kind = TypeKind::float64}};
  return {.type = written};
}

void SpellingJudge::require_alike_files(const FileColumn& column, Sign one, Sign other) const {
  const SpellingEvidence& found = column.spellings;
  const bool files_differ =
      (has_semicolons_ && has_other_forms_) || (others_.shows(one) && others_.shows(other));
  if (files_differ && found.shows(Sign::open_in_a_file) && (found.shows(one) || found.shows(other)))
    refuse(
        "column {} holds {}, which only another file would settle, and the files are not written "
        "alike; load them one at a time",
        quote(column.name), quote(found.example));
}

Spelling SpellingJudge::number_spelling(const FileColumn& column, bool typed) const {
  constexpr std::string_view option = SETTING("decimal-mark") " point or comma";
  const SpellingEvidence& found = column.spellings;
  if (request_.numbers != Spelling::plain) return request_.numbers;
  require_alike_files(column, Sign::only_point, Sign::only_comma);
  if (found.shows(Sign::only_point)) return Spelling::point;
  if (found.shows(Sign::only_comma)) {
    if (has_commas_ && !typed)
      refuse_ambiguous(column, "its comma may be a decimal mark or part of a text",
                       SETTING("decimal-mark") " comma");
    return Spelling::comma;
  }
  const bool others_have_points = others_.shows(Sign::only_point);
  const bool others_have_commas = others_.shows(Sign::only_comma) && !has_commas_;
  if (others_have_commas && !others_have_points && has_semicolons_) return Spelling::comma;
  const bool has_points = found.shows(Sign::either_point) || found.shows(Sign::many_points);
  const bool comma_is_likely = others_have_commas || (has_semicolons_ && !others_have_points);
  if ((has_points && comma_is_likely) ||
      (found.shows(Sign::either_comma) && (others_have_commas || !others_have_points)))
    refuse_ambiguous(column, "nothing tells whether that mark parts thousands or decimals", option);
  return found.shows(Sign::spaced) && !typed ? Spelling::plain : Spelling::point;
}

Spelling SpellingJudge::date_spelling(const FileColumn& column) const {
  const SpellingEvidence& found = column.spellings;
  if (request_.dates != Spelling::plain) return request_.dates;
  require_alike_files(column, Sign::only_day, Sign::only_month);
  const bool speaks = found.shows(Sign::only_day) || found.shows(Sign::only_month);
  if (!speaks && !found.shows(Sign::either_order)) return Spelling::day_first;
  const SpellingEvidence& witness = speaks ? found : others_;
  if (witness.shows(Sign::only_day) == witness.shows(Sign::only_month))
    refuse_ambiguous(column, "its dates do not settle whether the day or the month comes first",
                     SETTING("date-order") " dmy or mdy");
  return witness.shows(Sign::only_day) ? Spelling::day_first : Spelling::month_first;
}

}  // namespace sidekey
