#include "formats/columnar/parquet_values.h"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/calendar.h"
#include "shared/model/duration.h"

namespace sidekey {
namespace {

using Physical = parquet::Type;

template <class T>
T read_as(std::string_view stored) {
  if (stored.size() != sizeof(T)) refuse("it holds a number of {} bytes", stored.size());
  return load<T>(stored.begin());
}

// Takes off the bytes that only repeat the sign, down to `size_max` if it can.
std::string_view unscaled_decimal(std::string_view bytes, size_t size_max) {
  while (bytes.size() > size_max && bytes[0] == (static_cast<int8_t>(bytes[1]) < 0 ? '\xFF' : '\0'))
    bytes.remove_prefix(1);
  if (bytes.empty() || bytes.size() > size_max)
    refuse("it holds a decimal of {} bytes", bytes.size());
  return bytes;
}

std::string long_decimal_text(std::string_view bytes, int scale) {
  constexpr int digits_max = arrow::Decimal256::kMaxPrecision;
  if (scale > digits_max) refuse("it holds a decimal of more than {} digits", digits_max);
  bytes = unscaled_decimal(bytes, arrow::Decimal256::kByteWidth);
  std::string digits =
      arrow::Decimal256::FromBigEndian(reinterpret_cast<const uint8_t*>(bytes.data()),
                                       static_cast<int32_t>(bytes.size()))
          ->ToIntegerString();
  const bool negative = digits.starts_with('-');
  digits = fmt::format("{:0>{}}", digits.substr(negative ? 1 : 0), scale + 1);
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return negative ? '-' + digits : digits;
}

// The specification has all three unsigned. DuckDB, which writes most of them, reads the first two
// with a sign, and no real interval is long enough to differ.
Duration read_interval(std::string_view bytes) {
  ByteReader in(bytes);
  const auto months = in.fixed<int32_t>();
  const Wide days = in.fixed<int32_t>();
  const Wide milliseconds = in.fixed<uint32_t>();
  return {.months = months,
          .nanoseconds = (days * nanoseconds_per_day) + (milliseconds * 1'000'000)};
}

bool is_unsigned(const parquet::ColumnDescriptor& column) {
  return column.logical_type()->is_int() && column.sort_order() == parquet::SortOrder::UNSIGNED;
}

}  // namespace

ParquetValues::ParquetValues(const parquet::ColumnDescriptor& column, const Meaning& meaning)
    : meaning_(meaning), physical_(column.physical_type()), is_unsigned_(is_unsigned(column)) {}

Wide ParquetValues::integer(std::string_view stored) const {
  constexpr int64_t julian_day_of_1970 = 2'440'588;
  switch (physical_) {
    case Physical::BOOLEAN: return read_as<uint8_t>(stored);
    case Physical::INT32:
      return is_unsigned_ ? Wide{read_as<uint32_t>(stored)} : Wide{read_as<int32_t>(stored)};
    case Physical::INT64:
      return is_unsigned_ ? Wide{read_as<uint64_t>(stored)} : Wide{read_as<int64_t>(stored)};
    default: {
      const Wide days = read_as<int32_t>(stored.substr(sizeof(int64_t))) - julian_day_of_1970;
      return (days * nanoseconds_per_day) + read_as<int64_t>(stored.substr(0, sizeof(int64_t)));
    }
  }
}

Cell ParquetValues::cell(std::string_view stored) {
  if (meaning_.stored == Meaning::Stored::nothing) return {};
  switch (physical_) {
    case Physical::FLOAT: return Cell::of(word_of_double(read_as<float>(stored)));
    case Physical::DOUBLE: return Cell::of(word_of_double(read_as<double>(stored)));
    case Physical::BYTE_ARRAY:
    case Physical::FIXED_LEN_BYTE_ARRAY: return cell_of_array(stored);
    default: return meaning_.cell_of_integer(integer(stored), scratch_);
  }
}

Cell ParquetValues::cell_of_array(std::string_view bytes) {
  if (meaning_.stored == Meaning::Stored::long_decimal)
    return Cell::of(scratch_ = long_decimal_text(bytes, meaning_.digits_after_point));
  switch (meaning_.type.kind) {
    case TypeKind::decimal:
      return meaning_.cell_of_integer(signed_value(unscaled_decimal(bytes, sizeof(Wide))),
                                      scratch_);
    case TypeKind::float32:
      return Cell::of(
          word_of_double(arrow::util::Float16::FromBits(read_as<uint16_t>(bytes)).ToDouble()));
    case TypeKind::interval: return Cell::of(encode_duration(read_interval(bytes), scratch_));
    default: return meaning_.cell_of_bytes(bytes);
  }
}

std::string ParquetValues::json(std::string_view stored) {
  if (physical_ == Physical::INT96) return json_string(meaning_.timestamp_text(integer(stored)));
  const Cell value = cell(stored);
  return value.present ? format_json(meaning_.type, value) : "null";
}

}  // namespace sidekey
