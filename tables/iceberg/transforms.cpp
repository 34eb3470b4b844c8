#include "tables/iceberg/transforms.h"

#include <charconv>

#include "shared/codec/bytes.h"
#include "shared/model/calendar.h"

namespace sidekey {
namespace {

// MurmurHash3 for x86, of 32 bits and with a seed of 0.
uint32_t murmur3(std::string_view bytes) {
  const auto scrambled = [](uint32_t word) {
    return std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
  };
  uint32_t hash = 0;
  ByteReader in(bytes);
  while (in.rest().size() >= sizeof(uint32_t))
    hash = (std::rotl(hash ^ scrambled(in.fixed<uint32_t>()), 13) * 5) + 0xE6546B64U;
  uint32_t last = 0;
  put_bytes(reinterpret_cast<char*>(&last), in.rest());
  hash ^= scrambled(last) ^ static_cast<uint32_t>(bytes.size());
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35U;
  return hash ^ (hash >> 16);
}

// Big-endian two's complement, in as few bytes as hold it.
std::string shortest_bytes(Wide number) {
  std::string bytes(1, static_cast<char>(number));
  for (; number > INT8_MAX || number < INT8_MIN;
       bytes.insert(bytes.begin(), static_cast<char>(number)))
    number >>= 8;
  return bytes;
}

// The N of a transform such as `bucket[N]`, or 0 if it is another.
uint32_t transform_argument(std::string_view transform, std::string_view name) {
  uint32_t number = 0;
  if (transform.starts_with(name))
    std::from_chars(transform.begin() + name.size(), transform.end(), number);
  return number;
}

// Nanoseconds at the start of the year, month, day or hour with that number.
Wide start_of_period(std::string_view transform, int64_t number) {
  if (transform == "hour") return Wide{number} * 3600 * nanoseconds_per_second;
  if (transform == "day") return Wide{number} * nanoseconds_per_day;
  const int64_t months = transform == "year" ? number * 12 : number;
  const auto years = static_cast<int64_t>(floor_divide(months, 12));
  return Wide{days_of_date(1970 + years, months - (years * 12) + 1, 1)} * nanoseconds_per_day;
}

void add_period_bounds(std::string_view transform, size_t column, Type type, int64_t number,
                       FileBounds& bounds) {
  constexpr int64_t years_max = 30'000;
  if (!std::in_range<int32_t>(number) ||
      ((transform == "year" || transform == "month") && std::abs(number) > years_max))
    return;
  // Iceberg's own library has filed times before 1970 under the period before theirs, and older
  // releases under the period after.
  const int64_t slack = number <= 0 ? 1 : 0;
  const Wide unit = nanoseconds_per_unit(type);
  bounds.add_unit_range(column, type,
                        floor_divide(start_of_period(transform, number - slack), unit),
                        floor_divide(start_of_period(transform, number + 1 + slack) - 1, unit));
}

void add_truncation_bounds(uint32_t width, size_t column, Type type, Cell value,
                           FileBounds& bounds) {
  if (is_text_or_binary(type)) bounds.add_prefix_range(column, value.bytes, value.bytes);
  if (!is_numeric(type) || is_floating(type)) return;
  const Wide low = units_of_cell(type, value);
  // The lowest numbers wrap around when they are rounded down, also in a column that was an
  // INTEGER.
  const auto may_have_wrapped = [&](Wide max) { return low <= max && low > max - width; };
  if (!may_have_wrapped(INT32_MAX) && !may_have_wrapped(INT64_MAX))
    bounds.add_unit_range(column, type, low, low + width - 1);
}

}  // namespace

Wide units_of_cell(Type type, Cell cell) {
  return form_of(type) == Form::word ? cell.word : read_ordered_wide(cell.bytes);
}

void add_transform_bounds(std::string_view transform, size_t column, Type type, Cell value,
                          FileBounds& bounds) {
  const uint32_t buckets = transform_argument(transform, "bucket[");
  const uint32_t width = transform_argument(transform, "truncate[");
  const bool is_period =
      transform == "year" || transform == "month" || transform == "day" || transform == "hour";
  if (buckets == 0 && width == 0 && !is_period) return;
  if (!value.present) {
    bounds.add_all_missing(column);
    return;
  }
  bounds.add_none_missing(column);
  if (buckets > 0) bounds.add_bucket(column, buckets, value.word);
  if (width > 0) add_truncation_bounds(width, column, type, value, bounds);
  if (is_period && has_date(type)) add_period_bounds(transform, column, type, value.word, bounds);
}

uint32_t iceberg_bucket(Type type, Cell cell, uint32_t buckets) {
  std::string bytes(cell.bytes);
  if (type.kind == TypeKind::decimal)
    bytes = shortest_bytes(units_of_cell(type, cell));
  else if (is_timestamp(type) && type.scale == nanosecond_scale)
    append_fixed(bytes, static_cast<int64_t>(floor_divide(cell.word, 1000)));
  else if (form_of(type) == Form::word)
    append_fixed(bytes, cell.word);
  return (murmur3(bytes) & INT32_MAX) % buckets;
}

}  // namespace sidekey
