#include "formats/columnar/parquet_marks.h"

#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include "shared/base/error.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

namespace json = boost::json;
using Notes = std::shared_ptr<const arrow::KeyValueMetadata>;

std::optional<std::string> note_in(const Notes& notes, std::string_view key) {
  const int found = notes ? notes->FindKey(key) : -1;
  return found < 0 ? std::nullopt : std::optional(notes->value(found));
}

// A program that copies a file's notes may drop or move columns, so a position proves nothing.
ParquetNode* child_named(ParquetNode& record, size_t likely_position, std::string_view name) {
  std::vector<ParquetNode>& children = record.children;
  if (record.kind != Nesting::record) return nullptr;
  if (likely_position < children.size() && children[likely_position].name == name)
    return &children[likely_position];
  const auto found = std::ranges::find(children, name, &ParquetNode::name);
  return found == children.end() ? nullptr : &*found;
}

void apply_arrow_extension(const std::string& name, Meaning& meaning) {
  // The stored form of each of these is its value.
  constexpr std::array plain{"arrow.json", "arrow.fixed_shape_tensor", "pandas.interval"};
  if (name == "arrow.uuid" && form_of(meaning.type) == Form::bytes)
    meaning = Meaning::of(TypeKind::uuid);
  else if (name == "arrow.bool8" && is_integer(meaning.type))
    meaning = {.type = {.kind = TypeKind::boolean}, .stored = Meaning::Stored::truth};
  else if (!std::ranges::contains(plain, name))
    meaning.foreign = name;
}

void apply_arrow_fields(const arrow::FieldVector& fields, ParquetNode& record);

void apply_arrow_field(const arrow::Field& field, ParquetNode& node) {
  const arrow::DataType* type = field.type().get();
  auto extension = note_in(field.metadata(), "ARROW:extension:name");
  if (const auto* known = dynamic_cast<const arrow::ExtensionType*>(type)) {
    extension = known->extension_name();
    type = known->storage_type().get();
  }
  if (const auto* coded = dynamic_cast<const arrow::DictionaryType*>(type))
    type = coded->value_type().get();

  Meaning& meaning = node.meaning;
  if (const auto* span = dynamic_cast<const arrow::DurationType*>(type);
      span != nullptr && meaning.type.kind == TypeKind::int64)
    meaning = Meaning::of_ticks(TypeKind::interval,
                                static_cast<int64_t>(power_of_ten(9 - (3 * span->unit()))));
  if (const auto* times = dynamic_cast<const arrow::TimestampType*>(type);
      times != nullptr && is_timestamp(meaning.type)) {
    if (!times->timezone().empty()) meaning.type.kind = TypeKind::timestamptz;
    if (times->unit() == arrow::TimeUnit::NANO && meaning.tick_nanoseconds == 1)
      meaning.type.scale = nanosecond_scale;
  }
  if (node.kind == Nesting::record) apply_arrow_fields(type->fields(), node);
  if (node.kind == Nesting::list && type->num_fields() == 1)
    apply_arrow_field(*type->field(0), node.children[0]);
  if (node.kind == Nesting::map && type->num_fields() == 1 &&
      type->field(0)->type()->num_fields() == 2)
    for (const int i : {0, 1})
      apply_arrow_field(*type->field(0)->type()->field(i), node.children[i]);
  if (extension) apply_arrow_extension(*extension, meaning);
}

void apply_arrow_fields(const arrow::FieldVector& fields, ParquetNode& record) {
  for (size_t i = 0; i < fields.size(); ++i)
    if (ParquetNode* child = child_named(record, i, fields[i]->name()))
      apply_arrow_field(*fields[i], *child);
}

void apply_arrow_schema(const std::string& encoded, ParquetNode& root) {
  const arrow::Result<std::string> bytes = arrow::util::base64_decode(encoded);
  arrow::io::BufferReader in(arrow::Buffer::FromString(bytes.ValueOr("")));
  arrow::ipc::DictionaryMemo dictionaries;
  const auto schema = arrow::ipc::ReadSchema(&in, &dictionaries);
  if (!schema.ok())
    refuse("the Arrow types in its footer are not ones that sidekey has: {}",
           schema.status().message());
  apply_arrow_fields((*schema)->fields(), root);
}

json::value parse_note(const std::string& text, std::string_view writer) {
  json::parse_options options;
  options.max_depth = 3 * predicate_depth_max;
  options.allow_infinity_and_nan = true;  // As Python writes them.
  options.allow_invalid_utf16 = true;
  boost::system::error_code error;
  json::value parsed = json::parse(text, error, {}, options);
  if (error) refuse("the types that {} noted in its footer are not JSON", writer);
  return parsed;
}

// These give an empty value where the member is not there, or is of another kind.
const json::value& member(const json::value& object, std::string_view name) {
  static const json::value absent;
  const json::value* found = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return found != nullptr ? *found : absent;
}

std::string_view text_of(const json::value& value) {
  return value.is_string() ? std::string_view(value.get_string()) : std::string_view();
}

std::span<const json::value> items_of(const json::value& value) {
  return value.is_array() ? std::span<const json::value>(value.get_array())
                          : std::span<const json::value>();
}

// Only fastparquet needs these, since it writes no Arrow types.
void apply_pandas_columns(const json::value& note, ParquetNode& root) {
  size_t position = 0;
  for (const json::value& column : items_of(member(note, "columns"))) {
    ParquetNode* node = child_named(root, position++, text_of(member(column, "field_name")));
    const std::string_view type = text_of(member(column, "numpy_type"));
    if (node == nullptr) continue;
    Meaning& meaning = node->meaning;
    if (type.starts_with("timedelta64") && meaning.type.kind == TypeKind::time)
      meaning = Meaning::of_ticks(TypeKind::interval, meaning.tick_nanoseconds);
    if (type.starts_with("period[") && is_integer(meaning.type)) meaning.foreign = "pandas.period";
  }
}

void apply_geo_columns(const json::value& note, ParquetNode& root) {
  for (ParquetNode& node : root.children)
    if (member(member(note, "columns"), node.name).is_object()) node.meaning.foreign = "GEOMETRY";
}

void apply_spark_schema(const json::value& type, ParquetNode& node) {
  const std::string_view name = text_of(type);
  if (name == "variant") node.meaning.foreign = "VARIANT";
  if (name == "timestamp" && is_timestamp(node.meaning.type))
    node.meaning.type.kind = TypeKind::timestamptz;
  if (type.is_string()) apply_spark_type(name, node.meaning);
  if (!type.is_object()) return;
  apply_spark_schema(member(type, "sqlType"), node);
  if (node.kind == Nesting::list) apply_spark_schema(member(type, "elementType"), node.children[0]);
  if (node.kind == Nesting::map) {
    apply_spark_schema(member(type, "keyType"), node.children[0]);
    apply_spark_schema(member(type, "valueType"), node.children[1]);
  }
  size_t position = 0;
  for (const json::value& field : items_of(member(type, "fields"))) {
    ParquetNode* child = child_named(node, position++, text_of(member(field, "name")));
    if (child == nullptr) continue;
    apply_spark_schema(member(field, "type"), *child);
    apply_spark_schema(member(member(field, "metadata"), "__CHAR_VARCHAR_TYPE_STRING"), *child);
  }
}

// Spark and Hive have stored old dates in the Julian calendar, and Hive's times are in a zone.
class CalendarNotes {
 public:
  explicit CalendarNotes(const parquet::FileMetaData& footer)
      : schema_(*footer.schema()), notes_(footer.key_value_metadata()) {}

  void apply(ParquetNode& node) const {
    for (ParquetNode& child : node.children) apply(child);
    if (!has_date(node.meaning.type)) return;
    const bool is_int96 = schema_.Column(node.first_leaf)->physical_type() == parquet::Type::INT96;
    if (note("org.apache.spark.sql.parquet.row.metadata") || note("org.apache.spark.version"))
      apply_sparks(is_int96, node.meaning);
    else if (note("writer.time.zone") || schema_.name() == "hive_schema")
      apply_hives(is_int96, node.meaning);
  }

 private:
  [[nodiscard]] std::optional<std::string> note(std::string_view key) const {
    return note_in(notes_, key);
  }

  void apply_sparks(bool is_int96, Meaning& meaning) const {
    // The oldest versions left out their number. Spark, too, compares it as text.
    const std::string version = note("org.apache.spark.version").value_or("");
    const bool rebased = is_int96 ? version < "3.1.0" || note("org.apache.spark.legacyINT96")
                                  : version < "3.0.0" || note("org.apache.spark.legacyDateTime");
    // Times without a zone came later, and are never rebased.
    if (!rebased || meaning.type.kind == TypeKind::timestamp) return;
    meaning.time.julian = true;
    if (meaning.type.kind == TypeKind::date) return;
    meaning.time.shift = TimeRule::Shift::from_old_java;
    meaning.time.zone = TimeZone(note("org.apache.spark.timeZone").value_or("UTC"));
  }

  void apply_hives(bool is_int96, Meaning& meaning) const {
    if (meaning.type.kind == TypeKind::date)
      meaning.time.julian = note("writer.date.proleptic") != "true";
    if (!is_int96) return;
    const auto zone = note("writer.time.zone");
    const bool as_old_java = note("writer.zone.conversion.legacy") == "true" || !zone;
    meaning.time = {.shift = TimeRule::Shift::to_clock,
                    .zone = TimeZone(zone.value_or("UTC")),
                    .old_java_offsets = as_old_java,
                    .julian = as_old_java};
  }

  const parquet::SchemaDescriptor& schema_;
  Notes notes_;
};

}  // namespace

void apply_parquet_marks(const parquet::FileMetaData& footer, ParquetNode& root) {
  const Notes& notes = footer.key_value_metadata();
  if (const auto arrows = note_in(notes, "ARROW:schema"))
    apply_arrow_schema(*arrows, root);
  else if (const auto frames = note_in(notes, "pandas"))
    apply_pandas_columns(parse_note(*frames, "pandas"), root);
  if (const auto shapes = note_in(notes, "geo"); shapes && shapes->starts_with('{'))
    apply_geo_columns(parse_note(*shapes, "GeoParquet"), root);
  if (const auto sparks = note_in(notes, "org.apache.spark.sql.parquet.row.metadata");
      sparks && sparks->starts_with('{'))
    apply_spark_schema(parse_note(*sparks, "Spark"), root);
  // A file that Arrow wrote from one of Spark's keeps Spark's notes, and its stored numbers too.
  CalendarNotes(footer).apply(root);
}

}  // namespace sidekey
