#include "formats/columnar/orc_bounds.h"

#include <cmath>

#include "formats/columnar/columnar_file.h"

namespace sidekey {
namespace {

template <class Statistics>
const Statistics* with_bounds(const orc::ColumnStatistics& statistics) {
  const auto* typed = dynamic_cast<const Statistics*>(&statistics);
  return typed != nullptr && typed->hasMinimum() && typed->hasMaximum() ? typed : nullptr;
}

ValueSet integers_between(const Meaning& meaning, int64_t min, int64_t max) {
  std::string low;
  std::string high;
  try {
    return values_between(meaning.type, meaning.cell_of_integer(min, low),
                          meaning.cell_of_integer(max, high));
  } catch (const Error&) {
    // Whoever reads the stripe meets that value.
    return ValueSet::present();
  }
}

// The C++ writer takes a FLOAT's bounds from the doubles that it is given, before it rounds them.
Cell rounded(Type type, double bound) {
  return Cell::of(
      word_of_double(type.kind == TypeKind::float32 ? static_cast<float>(bound) : bound));
}

// The C++ writer stops comparing at a NUL, and Java's replaces the bytes that are not UTF-8. A
// bound that shows neither is right.
bool is_sound_text(const std::string& bound) {
  return !bound.contains('\0') && !bound.contains("\uFFFD");
}

// Decimals and times are left out: some writers got the first wrong, and the second have zones.
ValueSet present_values(const orc::ColumnStatistics& statistics, const Meaning& meaning) {
  const Type type = meaning.type;
  if (const auto* whole = with_bounds<orc::IntegerColumnStatistics>(statistics))
    return integers_between(meaning, whole->getMinimum(), whole->getMaximum());
  if (const auto* days = with_bounds<orc::DateColumnStatistics>(statistics))
    return integers_between(meaning, days->getMinimum(), days->getMaximum());
  // Writers lose the bounds of rows that start with a NaN, and only the sum then shows it.
  if (const auto* real = with_bounds<orc::DoubleColumnStatistics>(statistics);
      real != nullptr && real->hasSum() && !std::isnan(real->getSum()))
    return values_between(type, rounded(type, real->getMinimum()),
                          rounded(type, real->getMaximum()));
  if (const auto* text = with_bounds<orc::StringColumnStatistics>(statistics);
      text != nullptr && meaning.stored != Meaning::Stored::padded &&
      is_sound_text(text->getMinimum()) && is_sound_text(text->getMaximum()))
    return values_between(type, Cell::of(text->getMinimum()), Cell::of(text->getMaximum()));
  return ValueSet::present();
}

}  // namespace

bool has_believable_statistics(const orc::Reader& file, size_t stripe) {
  const orc::WriterId writer = file.getWriterId();
  const bool is_known = writer == orc::ORC_JAVA_WRITER || writer == orc::ORC_CPP_WRITER ||
                        writer == orc::PRESTO_WRITER || writer == orc::TRINO_WRITER;
  // Java gathers a stripe's statistics from its row index, and without one states no values.
  return is_known && file.hasCorrectStatistics() &&
         file.getNumberOfStripeStatistics() == file.getNumberOfStripes() &&
         file.getRowIndexStride() > 0 && file.getStripe(stripe)->getIndexLength() > 0;
}

ValueSet orc_bounds(const orc::ColumnStatistics& statistics, uint64_t rows,
                    const Meaning& meaning) {
  if (statistics.getNumberOfValues() == 0)
    return statistics.hasNull() ? ValueSet{.missing = true} : ValueSet::everything();
  ValueSet values = present_values(statistics, meaning);
  values.missing = statistics.hasNull() || statistics.getNumberOfValues() < rows;
  return values;
}

bool shows_far_times(const orc::ColumnStatistics& statistics) {
  // The bounds are rounded down to these.
  constexpr Wide millisecond = 1'000'000;
  const auto* times = with_bounds<orc::TimestampColumnStatistics>(statistics);
  return times != nullptr && !(fits_nanoseconds((Wide{times->getMinimum()} + 1) * millisecond) &&
                               fits_nanoseconds(times->getMaximum() * millisecond));
}

}  // namespace sidekey
