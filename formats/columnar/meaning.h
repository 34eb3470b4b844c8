// What a column's stored numbers and bytes mean. A format's own type says most of that, and the
// marks that a writer leaves in the footer say the rest.
#pragma once

#include "formats/columnar/time_zone.h"
#include "shared/model/value.h"

namespace sidekey {

// How a stored time stands to the one that its writer was given.
struct TimeRule {
  enum class Shift : uint8_t {
    none,
    // The writer was given a clock's reading in `zone`, and stored the instant.
    to_clock,
    // It was given an instant, and moved one before 1900 so that older Java would show the same
    // clock in `zone`.
    from_old_java,
  };

  Shift shift = Shift::none;
  TimeZone zone;
  bool old_java_offsets = false;  // For to_clock.
  bool julian = false;            // Before 1582-10-15.

  [[nodiscard]] bool changes_nothing() const { return !julian && zone.is_utc(); }
  [[nodiscard]] Wide apply(Wide nanoseconds) const;
};

struct Meaning {
  enum class Stored : uint8_t {
    as_it_is,     // In the type's own units, or as its bytes.
    nothing,      // The cell is always missing.
    truth,        // An integer that is true unless it is 0.
    ticks,        // A count of `tick_nanoseconds`, for a date, a time or an INTERVAL.
    months,       // For an INTERVAL.
    padded,       // Text, with spaces after it up to a fixed length.
    long_decimal  // Of more digits than a DECIMAL has, so a STRING of `digits_after_point`.
  };

  Type type;
  Stored stored = Stored::as_it_is;
  int64_t tick_nanoseconds = 0;
  TimeRule time;
  int digits_after_point = 0;
  // The name of its real type, if sidekey has nothing like it. `type` is then of the stored form.
  std::string foreign;

  static Meaning of(TypeKind kind) { return {.type = {.kind = kind}}; }
  static Meaning of_ticks(TypeKind kind, int64_t tick_nanoseconds);

  // Makes `type` the wanted one, where that takes another reading of the stored form: a time to
  // another precision, or an INTERVAL as the bare count.
  void prefer(Type wanted);
  // Whether a stored integer is the cell's word.
  [[nodiscard]] bool keeps_words() const;

  // These refuse a value that `type` does not have. A cell may point into `scratch`.
  [[nodiscard]] Cell cell_of_integer(Wide integer, std::string& scratch) const;
  [[nodiscard]] Cell cell_of_bytes(std::string_view bytes) const;

  // For a time inside a nested value, whose range and precision no type limits.
  [[nodiscard]] std::string timestamp_text(Wide ticks) const;
};

// Applies the name that Spark gave a column's type, as in `interval day to second`.
void apply_spark_type(std::string_view name, Meaning& meaning);

// Whether TIMESTAMP(9) reaches this time.
bool fits_nanoseconds(Wide nanoseconds);

}  // namespace sidekey
