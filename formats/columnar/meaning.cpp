#include "formats/columnar/meaning.h"

#include "shared/base/error.h"
#include "shared/model/binary_text.h"
#include "shared/model/calendar.h"
#include "shared/model/duration.h"

namespace sidekey {
namespace {

constexpr int64_t microsecond = 1000;

Wide from_julian(Wide nanoseconds) {
  const auto days = static_cast<int64_t>(floor_divide(nanoseconds, nanoseconds_per_day));
  return nanoseconds + (Wide{days_from_julian(days) - days} * nanoseconds_per_day);
}

int64_t seconds_of(Wide nanoseconds) {
  return static_cast<int64_t>(floor_divide(nanoseconds, nanoseconds_per_second));
}

[[noreturn]] void refuse_time(Type type, Wide nanoseconds) {
  const bool is_fine = type.scale == nanosecond_scale;
  const Wide microseconds = nanoseconds / 1000;
  const bool fits_other =
      is_fine ? microseconds == static_cast<int64_t>(microseconds) : fits_nanoseconds(nanoseconds);
  if (!is_timestamp(type) || !fits_other)
    refuse("it holds a value that does not fit {}", type_name(type));
  refuse("it holds {}, which is no {}; give the column the type {} with " SETTING("types"),
         format_timestamp(type, nanoseconds), type_name(type),
         type_name({.kind = type.kind, .scale = is_fine ? microsecond_scale : nanosecond_scale}));
}

}  // namespace

Wide TimeRule::apply(Wide nanoseconds) const {
  if (changes_nothing()) return nanoseconds;
  const int64_t instant = seconds_of(nanoseconds);
  if (shift == Shift::from_old_java && instant >= TimeZone::start_of_1900) return nanoseconds;
  const bool as_old_java = old_java_offsets || shift == Shift::from_old_java;
  if (shift != Shift::none)
    nanoseconds += Wide{as_old_java ? zone.old_java_offset_at(instant) : zone.offset_at(instant)} *
                   nanoseconds_per_second;
  if (julian) nanoseconds = from_julian(nanoseconds);
  if (shift != Shift::from_old_java) return nanoseconds;
  const int64_t clock = seconds_of(nanoseconds);
  return nanoseconds + (Wide{zone.instant_of(clock) - clock} * nanoseconds_per_second);
}

Meaning Meaning::of_ticks(TypeKind kind, int64_t tick_nanoseconds) {
  Meaning meaning{
      .type = {.kind = kind}, .stored = Stored::ticks, .tick_nanoseconds = tick_nanoseconds};
  if (has_time_of_day(meaning.type))
    meaning.type.scale = tick_nanoseconds < microsecond ? nanosecond_scale : microsecond_scale;
  return meaning;
}

void Meaning::prefer(Type wanted) {
  if (is_timestamp(type) && is_timestamp(wanted)) type.scale = wanted.scale;
  const bool is_count = stored == Stored::ticks || stored == Stored::months;
  if (type.kind == TypeKind::interval && is_count && is_numeric(wanted))
    *this = of(TypeKind::int64);
}

bool Meaning::keeps_words() const {
  if (stored == Stored::ticks)
    return has_date(type) && tick_nanoseconds == nanoseconds_per_unit(type) &&
           time.changes_nothing();
  return stored == Stored::as_it_is && form_of(type) == Form::word && !is_floating(type);
}

Cell Meaning::cell_of_integer(Wide integer, std::string& scratch) const {
  if (stored == Stored::nothing) return {};
  if (stored == Stored::truth) return Cell::of(int64_t{integer != 0 ? 1 : 0});
  if (stored == Stored::months)
    return Cell::of(encode_duration({.months = static_cast<int32_t>(integer)}, scratch));
  if (stored != Stored::ticks) {
    if (form_of(type) == Form::word && integer != static_cast<int64_t>(integer))
      refuse("it holds a value beyond the range of {}", type_name(type));
    return cell_of_units(type, integer, scratch);
  }
  const Wide nanoseconds = time.apply(integer * tick_nanoseconds);
  if (type.kind == TypeKind::interval)
    return Cell::of(encode_duration({.nanoseconds = nanoseconds}, scratch));
  const Wide unit = nanoseconds_per_unit(type);
  const Wide units = nanoseconds / unit;
  const auto [min, max] = unit_range(type);
  if (units * unit != nanoseconds || units < min || units > max) refuse_time(type, nanoseconds);
  return Cell::of(static_cast<int64_t>(units));
}

Cell Meaning::cell_of_bytes(std::string_view bytes) const {
  if (stored == Stored::nothing) return {};
  if (type.kind == TypeKind::uuid && bytes.size() != uuid_bytes)
    refuse("it holds a UUID of {} bytes", bytes.size());
  return Cell::of(stored == Stored::padded ? bytes.substr(0, bytes.find_last_not_of(' ') + 1)
                                           : bytes);
}

std::string Meaning::timestamp_text(Wide ticks) const {
  return format_timestamp(type, time.apply(ticks * tick_nanoseconds));
}

void apply_spark_type(std::string_view name, Meaning& meaning) {
  const bool is_bare_count = is_integer(meaning.type);
  if (is_bare_count && (name.starts_with("interval year") || name == "interval month"))
    meaning = {.type = {.kind = TypeKind::interval}, .stored = Meaning::Stored::months};
  else if (is_bare_count && name.starts_with("interval "))
    meaning = Meaning::of_ticks(TypeKind::interval, microsecond);
  else if (is_bare_count && name == "timestamp_ntz")
    meaning = Meaning::of_ticks(TypeKind::timestamp, microsecond);
  else if (is_bare_count && name.starts_with("time("))
    meaning = Meaning::of_ticks(TypeKind::time, 1);
  else if (is_text(meaning.type) && name.starts_with("char("))
    meaning.stored = Meaning::Stored::padded;
  else if (name.starts_with("geometry") || name.starts_with("geography") ||
           (is_bare_count && name.starts_with("timestamp")))
    meaning.foreign = "Spark's " + std::string(name);
}

bool fits_nanoseconds(Wide nanoseconds) { return nanoseconds == static_cast<int64_t>(nanoseconds); }

}  // namespace sidekey
