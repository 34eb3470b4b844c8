#include "shared/columnar/orc_cells.h"

#include <orc/Type.hh>
#include <orc/Vector.hh>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/calendar.h"

namespace sidekey {
namespace {

template <class Batch>
const Batch& as(const orc::ColumnVectorBatch& batch) {
  return static_cast<const Batch&>(batch);
}

bool is_null(const orc::ColumnVectorBatch& batch, uint64_t row) {
  return batch.hasNulls && batch.notNull.data()[row] == 0;
}

bool is_nested(const orc::Type& type) {
  return type.getKind() >= orc::LIST && type.getKind() <= orc::UNION;
}

Wide decimal_units(const orc::ColumnVectorBatch& batch, uint64_t row) {
  if (const auto* narrow = dynamic_cast<const orc::Decimal64VectorBatch*>(&batch))
    return narrow->values.data()[row];
  const orc::Int128& value = as<orc::Decimal128VectorBatch>(batch).values.data()[row];
  return (Wide{value.getHighBits()} << 64) | value.getLowBits();
}

Wide nanoseconds_at(const orc::ColumnVectorBatch& batch, uint64_t row) {
  const auto& times = as<orc::TimestampVectorBatch>(batch);
  return (Wide{times.data.data()[row]} * nanoseconds_per_second) + times.nanoseconds.data()[row];
}

void append_json(const orc::ColumnVectorBatch& batch, const orc::Type& type, uint64_t row,
                 std::string& json);

Cell cell_at(const orc::ColumnVectorBatch& batch, const orc::Type& type, Type ours, uint64_t row,
             std::string& scratch) {
  if (is_null(batch, row)) return {};
  if (is_floating(ours))
    return Cell::of(word_of_double(as<orc::DoubleVectorBatch>(batch).data.data()[row]));
  if (ours.kind == TypeKind::decimal)
    return cell_of_units(ours, decimal_units(batch, row), scratch);
  if (ours.kind == TypeKind::timestamp) {
    const Wide time = nanoseconds_at(batch, row);
    const Wide units = time / nanoseconds_per_unit(ours);
    if (time % nanoseconds_per_unit(ours) != 0 || units != static_cast<int64_t>(units))
      refuse("it holds {}, which is no {}", format_time(time), type_name(ours));
    return Cell::of(static_cast<int64_t>(units));
  }
  if (!is_text(ours)) return Cell::of(as<orc::LongVectorBatch>(batch).data.data()[row]);
  if (is_nested(type)) {
    scratch.clear();
    append_json(batch, type, row, scratch);
    return Cell::of(scratch);
  }
  const auto& texts = as<orc::StringVectorBatch>(batch);
  return Cell::of(std::string_view(texts.data.data()[row], texts.length.data()[row]));
}

std::string text_at(const orc::ColumnVectorBatch& batch, const orc::Type& type, uint64_t row) {
  std::string scratch;
  const Type ours = type_for(type);
  if (ours.kind == TypeKind::timestamp && !is_null(batch, row))
    return format_time(nanoseconds_at(batch, row));
  return format_cell(ours, cell_at(batch, type, ours, row, scratch));
}

void append_json_object(const orc::ColumnVectorBatch& batch, const orc::Type& type, uint64_t row,
                        std::string& json) {
  const auto start_member = [&](std::string_view name) {
    json += (json.ends_with('{') ? "" : ",") + json_string(name) + ':';
  };
  json += '{';
  if (type.getKind() == orc::MAP) {
    const auto& map = as<orc::MapVectorBatch>(batch);
    for (int64_t i = map.offsets.data()[row]; i < map.offsets.data()[row + 1]; ++i) {
      start_member(text_at(*map.keys, *type.getSubtype(0), i));
      append_json(*map.elements, *type.getSubtype(1), i, json);
    }
  } else {
    for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
      start_member(type.getFieldName(i));
      append_json(*as<orc::StructVectorBatch>(batch).fields[i], *type.getSubtype(i), row, json);
    }
  }
  json += '}';
}

void append_json(const orc::ColumnVectorBatch& batch, const orc::Type& type, uint64_t row,
                 std::string& json) {
  const Type ours = type_for(type);
  if (is_null(batch, row)) {
    json += "null";
  } else if (type.getKind() == orc::LIST) {
    const auto& list = as<orc::ListVectorBatch>(batch);
    json += '[';
    for (int64_t i = list.offsets.data()[row]; i < list.offsets.data()[row + 1]; ++i) {
      if (i > list.offsets.data()[row]) json += ',';
      append_json(*list.elements, *type.getSubtype(0), i, json);
    }
    json += ']';
  } else if (type.getKind() == orc::UNION) {
    const auto& choice = as<orc::UnionVectorBatch>(batch);
    const uint8_t tag = choice.tags.data()[row];
    append_json(*choice.children.at(tag), *type.getSubtype(tag), choice.offsets.data()[row], json);
  } else if (is_nested(type)) {
    append_json_object(batch, type, row, json);
  } else if (ours.kind == TypeKind::timestamp) {
    json += json_string(text_at(batch, type, row));
  } else {
    std::string scratch;
    json += format_json(ours, cell_at(batch, type, ours, row, scratch));
  }
}

}  // namespace

Type type_for(const orc::Type& type) {
  // Hive 0.11 stated neither precision nor scale, and the library gives its decimals this one.
  constexpr uint8_t unstated_scale = 6;
  switch (type.getKind()) {
    case orc::BOOLEAN: return {.kind = TypeKind::boolean};
    case orc::BYTE: return {.kind = TypeKind::int8};
    case orc::SHORT: return {.kind = TypeKind::int16};
    case orc::INT: return {.kind = TypeKind::int32};
    case orc::LONG: return {.kind = TypeKind::int64};
    case orc::FLOAT: return {.kind = TypeKind::float32};
    case orc::DOUBLE: return {.kind = TypeKind::float64};
    case orc::DATE: return {.kind = TypeKind::date};
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT: return {.kind = TypeKind::timestamp, .scale = nanosecond_scale};
    case orc::DECIMAL:
      if (type.getPrecision() == 0)
        return {
            .kind = TypeKind::decimal, .precision = decimal_digits_max, .scale = unstated_scale};
      if (type.getPrecision() > decimal_digits_max || type.getScale() > type.getPrecision())
        throw std::range_error("it has a column of the impossible type " + type.toString());
      return {.kind = TypeKind::decimal,
              .precision = static_cast<uint8_t>(type.getPrecision()),
              .scale = static_cast<uint8_t>(type.getScale())};
    default: return {};
  }
}

void convert_batch(const orc::ColumnVectorBatch& batch, const orc::Type& type, Type ours,
                   Column& column) {
  std::string scratch;
  column.reset(form_of(ours));
  for (uint64_t row = 0; row < batch.numElements; ++row)
    column.push(cell_at(batch, type, ours, row, scratch));
}

}  // namespace sidekey
