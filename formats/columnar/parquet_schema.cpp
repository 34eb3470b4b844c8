#include "formats/columnar/parquet_schema.h"

#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/calendar.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

using Logical = parquet::LogicalType;
using Physical = parquet::Type;
using parquet::schema::GroupNode;
using parquet::schema::Node;

template <class T>
const T& as(const auto& base) {
  return static_cast<const T&>(base);
}

Meaning stored_form(Physical::type physical) {
  switch (physical) {
    case Physical::BOOLEAN: return Meaning::of(TypeKind::boolean);
    case Physical::INT32: return Meaning::of(TypeKind::int32);
    case Physical::INT64: return Meaning::of(TypeKind::int64);
    case Physical::FLOAT: return Meaning::of(TypeKind::float32);
    case Physical::DOUBLE: return Meaning::of(TypeKind::float64);
    case Physical::INT96: {
      // Nanoseconds would not reach the years 1 and 9999, which such tables are full of.
      Meaning times = Meaning::of_ticks(TypeKind::timestamp, 1);
      times.type.scale = microsecond_scale;
      return times;
    }
    default: return Meaning::of(TypeKind::binary);
  }
}

Meaning of_integers(const parquet::IntLogicalType& integers) {
  // An unsigned number needs the next wider type.
  switch (integers.bit_width() * (integers.is_signed() ? 1 : 2)) {
    case 8: return Meaning::of(TypeKind::int8);
    case 16: return Meaning::of(TypeKind::int16);
    case 32: return Meaning::of(TypeKind::int32);
    case 64: return Meaning::of(TypeKind::int64);
    default: return {.type = {.kind = TypeKind::decimal, .precision = 20}};
  }
}

Meaning of_decimals(const parquet::DecimalLogicalType& decimals) {
  if (std::cmp_greater(decimals.precision(), decimal_digits_max))
    return {.stored = Meaning::Stored::long_decimal,
            .digits_after_point = decimals.scale(),
            .foreign = fmt::format("DECIMAL({},{})", decimals.precision(), decimals.scale())};
  return {.type = {.kind = TypeKind::decimal,
                   .precision = static_cast<uint8_t>(decimals.precision()),
                   .scale = static_cast<uint8_t>(decimals.scale())}};
}

int64_t nanoseconds_of(Logical::TimeUnit::unit unit) {
  if (unit == Logical::TimeUnit::NANOS) return 1;
  return unit == Logical::TimeUnit::MICROS ? 1000 : 1'000'000;
}

Meaning of_timestamps(const parquet::TimestampLogicalType& times) {
  // Before Parquet could say which it meant, writers used one mark for both kinds.
  const bool is_instant = times.is_adjusted_to_utc() && !times.is_from_converted_type();
  return Meaning::of_ticks(is_instant ? TypeKind::timestamptz : TypeKind::timestamp,
                           nanoseconds_of(times.time_unit()));
}

Meaning meaning_of(const parquet::schema::PrimitiveNode& node) {
  const Logical& logical = *node.logical_type();
  Meaning stored = stored_form(node.physical_type());
  switch (logical.type()) {
    case Logical::Type::NONE: return stored;
    case Logical::Type::STRING:
    case Logical::Type::ENUM:
    case Logical::Type::JSON: return Meaning::of(TypeKind::string);
    case Logical::Type::INT: return of_integers(as<parquet::IntLogicalType>(logical));
    case Logical::Type::DECIMAL: return of_decimals(as<parquet::DecimalLogicalType>(logical));
    case Logical::Type::FLOAT16: return Meaning::of(TypeKind::float32);
    case Logical::Type::DATE: return Meaning::of_ticks(TypeKind::date, nanoseconds_per_day);
    case Logical::Type::TIME:
      return Meaning::of_ticks(TypeKind::time,
                               nanoseconds_of(as<parquet::TimeLogicalType>(logical).time_unit()));
    case Logical::Type::TIMESTAMP: return of_timestamps(as<parquet::TimestampLogicalType>(logical));
    case Logical::Type::INTERVAL: return Meaning::of(TypeKind::interval);
    case Logical::Type::UUID: return Meaning::of(TypeKind::uuid);
    case Logical::Type::NIL: return {.stored = Meaning::Stored::nothing};
    case Logical::Type::BSON: stored.foreign = "BSON"; break;
    case Logical::Type::GEOMETRY: stored.foreign = "GEOMETRY"; break;
    case Logical::Type::GEOGRAPHY: stored.foreign = "GEOGRAPHY"; break;
    default: stored.foreign = "a logical type newer than this sidekey"; break;
  }
  return stored;
}

struct Levels {
  int16_t defined = 0;
  int16_t repeated = 0;
  size_t depth = 0;

  [[nodiscard]] Levels inside(const Node& node) const {
    if (depth == predicate_depth_max) refuse("its columns nest more than {} deep", depth);
    return {.defined = static_cast<int16_t>(defined + (node.is_required() ? 0 : 1)),
            .repeated = static_cast<int16_t>(repeated + (node.is_repeated() ? 1 : 0)),
            .depth = depth + 1};
  }
};

class SchemaReader {
 public:
  // `levels` are those inside the node, whose own repetition is left aside.
  ParquetNode value_of(const Node& node, Levels levels) {
    ParquetNode value{.name = node.name(),
                      .id = node.field_id(),
                      .first_leaf = leaves_,
                      .defined = levels.defined,
                      .lists_around = levels.repeated};
    if (node.is_primitive()) {
      value.meaning = meaning_of(as<parquet::schema::PrimitiveNode>(node));
      ++leaves_;
    } else {
      add_children(as<GroupNode>(node), levels, value);
    }
    value.leaf_end = leaves_;
    return value;
  }

 private:
  // A repeated field that is in no list or map is a list itself.
  ParquetNode field_of(const Node& node, Levels outside) {
    ParquetNode value = value_of(node, outside.inside(node));
    if (!node.is_repeated()) return value;
    ParquetNode list{.kind = Nesting::list,
                     .name = node.name(),
                     .id = node.field_id(),
                     .first_leaf = value.first_leaf,
                     .leaf_end = value.leaf_end,
                     .defined = outside.defined,
                     .repeated = outside.inside(node).repeated,
                     .lists_around = outside.repeated};
    list.children.push_back(std::move(value));
    return list;
  }

  void add_children(const GroupNode& group, Levels levels, ParquetNode& value) {
    const Logical& logical = *group.logical_type();
    if ((logical.is_list() || logical.is_map()) && group.field_count() == 1 &&
        group.field(0)->is_repeated()) {
      add_elements(group, levels.inside(*group.field(0)), value);
      return;
    }
    if (group.field_count() == 0 && levels.depth > 0)
      refuse("its struct {} has no fields", quote(group.name()));
    value.kind = Nesting::record;
    if (logical.is_variant()) value.meaning.foreign = "VARIANT";
    for (int i = 0; i < group.field_count(); ++i)
      value.children.push_back(field_of(*group.field(i), levels));
  }

  // The format's specification lists the older forms, in which no group stands around an element.
  void add_elements(const GroupNode& group, Levels levels, ParquetNode& value) {
    const Node& entry = *group.field(0);
    const int fields = entry.is_group() ? as<GroupNode>(entry).field_count() : 0;
    const bool is_map = group.logical_type()->is_map();
    value.repeated = levels.repeated;
    value.kind = is_map && fields == 2 ? Nesting::map : Nesting::list;
    const bool is_wrapper = value.kind == Nesting::map ||
                            (fields == 1 && !as<GroupNode>(entry).field(0)->is_repeated() &&
                             entry.name() != "array" && entry.name() != group.name() + "_tuple");
    if (!is_wrapper) value.children.push_back(value_of(entry, levels));
    for (int i = 0; is_wrapper && i < fields; ++i)
      value.children.push_back(field_of(*as<GroupNode>(entry).field(i), levels));
  }

  int leaves_ = 0;
};

}  // namespace

std::string ParquetNode::foreign() const {
  std::string found = meaning.foreign;
  for (auto child = children.begin(); found.empty() && child != children.end(); ++child)
    found = child->foreign();
  return found;
}

ParquetNode read_parquet_schema(const parquet::FileMetaData& footer) {
  return SchemaReader().value_of(*footer.schema()->group_node(), {});
}

}  // namespace sidekey
