#include "shared/columnar/arrow_cells.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/calendar.h"

namespace sidekey {
namespace {

using Id = arrow::Type;

template <class T>
const T& as(const auto& base) {
  return static_cast<const T&>(base);
}

template <class Value>
Value value_at(const arrow::Array& array, int64_t row) {
  return load<Value>(array.data()->buffers[1]->data_as<char>() +
                     ((array.offset() + row) * sizeof(Value)));
}

Wide units_at(const arrow::Array& array, int64_t row) {
  switch (array.type_id()) {
    case Id::BOOL: return as<arrow::BooleanArray>(array).Value(row) ? 1 : 0;
    case Id::INT8: return value_at<int8_t>(array, row);
    case Id::UINT8: return value_at<uint8_t>(array, row);
    case Id::INT16: return value_at<int16_t>(array, row);
    case Id::UINT16: return value_at<uint16_t>(array, row);
    case Id::INT32:
    case Id::DATE32:
    case Id::DECIMAL32: return value_at<int32_t>(array, row);
    case Id::UINT32: return value_at<uint32_t>(array, row);
    case Id::UINT64: return value_at<uint64_t>(array, row);
    case Id::DECIMAL128: return value_at<Wide>(array, row);
    case Id::DATE64:
      return floor_divide(Wide{value_at<int64_t>(array, row)} * 1'000'000, nanoseconds_per_day);
    case Id::TIMESTAMP: {
      const unsigned digits = 3U * as<arrow::TimestampType>(*array.type()).unit();
      return value_at<int64_t>(array, row) *
             power_of_ten(digits < microsecond_scale ? microsecond_scale - digits : 0);
    }
    default: return value_at<int64_t>(array, row);
  }
}

void append_json(const arrow::Array& array, int64_t row, std::string& json);

template <class List>
void append_json_list(const arrow::Array& array, int64_t row, std::string& json) {
  const auto& list = as<List>(array);
  json += '[';
  for (int64_t i = 0; i < list.value_length(row); ++i) {
    if (i > 0) json += ',';
    append_json(*list.values(), list.value_offset(row) + i, json);
  }
  json += ']';
}

Cell cell_at(const arrow::Array& array, Type type, int64_t row, std::string& scratch) {
  if (array.IsNull(row)) return {};
  switch (array.type_id()) {
    case Id::STRING:
    case Id::BINARY: return Cell::of(as<arrow::BinaryArray>(array).GetView(row));
    case Id::LARGE_STRING:
    case Id::LARGE_BINARY: return Cell::of(as<arrow::LargeBinaryArray>(array).GetView(row));
    case Id::STRING_VIEW:
    case Id::BINARY_VIEW: return Cell::of(as<arrow::BinaryViewArray>(array).GetView(row));
    case Id::FIXED_SIZE_BINARY:
      return Cell::of(as<arrow::FixedSizeBinaryArray>(array).GetView(row));
    case Id::HALF_FLOAT:
      return Cell::of(word_of_double(
          arrow::util::Float16::FromBits(value_at<uint16_t>(array, row)).ToDouble()));
    case Id::FLOAT: return Cell::of(word_of_double(value_at<float>(array, row)));
    case Id::DOUBLE: return Cell::of(word_of_double(value_at<double>(array, row)));
    case Id::EXTENSION:
      return cell_at(*as<arrow::ExtensionArray>(array).storage(), type, row, scratch);
    case Id::DICTIONARY: {
      const auto& coded = as<arrow::DictionaryArray>(array);
      return cell_at(*coded.dictionary(), type, coded.GetValueIndex(row), scratch);
    }
    default: break;
  }
  if (type.kind != TypeKind::string) {
    const Wide units = units_at(array, row);
    if (form_of(type) == Form::word && units != static_cast<int64_t>(units))
      refuse("it holds a value beyond the range of {}", type_name(type));
    return cell_of_units(type, units, scratch);
  }
  scratch.clear();
  if (arrow::is_nested(array.type_id()))
    append_json(array, row, scratch);
  else
    scratch = array.GetScalar(row).ValueOrDie()->ToString();
  return Cell::of(scratch);
}

std::string text_at(const arrow::Array& array, int64_t row) {
  std::string scratch;
  const Type type = type_for(*array.type());
  return format_cell(type, cell_at(array, type, row, scratch));
}

void append_json_object(const arrow::Array& array, int64_t row, std::string& json) {
  json += '{';
  const auto member = [&](std::string_view name, const arrow::Array& values, int64_t position) {
    if (!json.ends_with('{')) json += ',';
    json += json_string(name) + ':';
    append_json(values, position, json);
  };
  if (array.type_id() == Id::MAP) {
    const auto& map = as<arrow::MapArray>(array);
    for (int64_t i = map.value_offset(row); i < map.value_offset(row + 1); ++i)
      member(text_at(*map.keys(), i), *map.items(), i);
  } else {
    for (int i = 0; i < array.num_fields(); ++i)
      member(array.type()->field(i)->name(), *as<arrow::StructArray>(array).field(i), row);
  }
  json += '}';
}

void append_json(const arrow::Array& array, int64_t row, std::string& json) {
  const Id::type id = array.type_id();
  if (array.IsNull(row)) {
    json += "null";
  } else if (id == Id::STRUCT || id == Id::MAP) {
    append_json_object(array, row, json);
  } else if (id == Id::LIST) {
    append_json_list<arrow::ListArray>(array, row, json);
  } else if (id == Id::LARGE_LIST) {
    append_json_list<arrow::LargeListArray>(array, row, json);
  } else if (id == Id::FIXED_SIZE_LIST) {
    append_json_list<arrow::FixedSizeListArray>(array, row, json);
  } else if (arrow::is_nested(id)) {
    refuse("it holds a {}, which cannot be loaded", array.type()->ToString());
  } else {
    std::string scratch;
    const Type type = type_for(*array.type());
    const Cell cell = cell_at(array, type, row, scratch);
    json += cell.present ? format_json(type, cell) : "null";
  }
}

void copy_presence(const arrow::Array& array, Column& column) {
  column.present.assign(array.length(), present_state);
  if (array.null_count() == 0) return;
  for (int64_t row = 0; row < array.length(); ++row)
    if (array.IsNull(row)) column.present[row] = missing_state;
}

template <class Value>
void copy_words(const arrow::Array& array, Column& column) {
  const auto* values = array.data()->GetValues<Value>(1);
  column.words.assign(values, values + array.length());
}

// The commonest types need no look at each cell. Returns whether the array is of one.
bool copy_plain_array(const arrow::Array& array, Column& column) {
  if (array.length() == 0) return true;
  if (array.type_id() == Id::INT32 || array.type_id() == Id::DATE32) {
    copy_words<int32_t>(array, column);
  } else if (array.type_id() == Id::INT64) {
    copy_words<int64_t>(array, column);
  } else if (array.type_id() == Id::STRING || array.type_id() == Id::BINARY) {
    const auto& texts = as<arrow::BinaryArray>(array);
    const int32_t* offsets = texts.raw_value_offsets();
    column.bytes.assign(reinterpret_cast<const char*>(texts.raw_data()) + offsets[0],
                        texts.total_values_length());
    column.words.resize(array.length());
    for (int64_t row = 0; row < array.length(); ++row)
      column.words[row] = offsets[row + 1] - offsets[0];
  } else {
    return false;
  }
  copy_presence(array, column);
  return true;
}

}  // namespace

Type type_for(const arrow::DataType& type) {
  switch (type.id()) {
    case Id::BOOL: return {.kind = TypeKind::boolean};
    case Id::INT8: return {.kind = TypeKind::int8};
    case Id::UINT8:
    case Id::INT16: return {.kind = TypeKind::int16};
    case Id::UINT16:
    case Id::INT32: return {.kind = TypeKind::int32};
    case Id::UINT32:
    case Id::INT64:
    case Id::DURATION: return {.kind = TypeKind::int64};
    case Id::UINT64: return {.kind = TypeKind::decimal, .precision = 20};
    case Id::HALF_FLOAT:
    case Id::FLOAT: return {.kind = TypeKind::float32};
    case Id::DOUBLE: return {.kind = TypeKind::float64};
    case Id::DATE32:
    case Id::DATE64: return {.kind = TypeKind::date};
    case Id::TIMESTAMP: {
      const bool fine = as<arrow::TimestampType>(type).unit() == arrow::TimeUnit::NANO;
      return {.kind = TypeKind::timestamp, .scale = fine ? nanosecond_scale : microsecond_scale};
    }
    case Id::DECIMAL32:
    case Id::DECIMAL64:
    case Id::DECIMAL128: {
      const auto& decimal = as<arrow::DecimalType>(type);
      return {.kind = TypeKind::decimal,
              .precision = static_cast<uint8_t>(decimal.precision()),
              .scale = static_cast<uint8_t>(decimal.scale())};
    }
    case Id::DICTIONARY: return type_for(*as<arrow::DictionaryType>(type).value_type());
    case Id::EXTENSION: return type_for(*as<arrow::ExtensionType>(type).storage_type());
    default: return {};
  }
}

void convert_array(const arrow::Array& array, Column& column) {
  const Type type = type_for(*array.type());
  std::string scratch;
  column.reset(form_of(type));
  if (copy_plain_array(array, column)) return;
  for (int64_t row = 0; row < array.length(); ++row)
    column.push(cell_at(array, type, row, scratch));
}

}  // namespace sidekey
