#include "tables/iceberg/iceberg_schema.h"

#include <boost/json/serialize.hpp>
#include <map>

#include "shared/base/text.h"
#include "shared/model/binary_text.h"

namespace sidekey {
namespace {

void set_iceberg_primitive(std::string_view name, LoggedField& field) {
  static const std::map<std::string_view, Type> types{
      {"string", {}},
      {"unknown", {}},
      {"boolean", {.kind = TypeKind::boolean}},
      {"int", {.kind = TypeKind::int32}},
      {"long", {.kind = TypeKind::int64}},
      {"float", {.kind = TypeKind::float32}},
      {"double", {.kind = TypeKind::float64}},
      {"date", {.kind = TypeKind::date}},
      {"time", {.kind = TypeKind::time, .scale = microsecond_scale}},
      {"timestamp", {.kind = TypeKind::timestamp, .scale = microsecond_scale}},
      {"timestamptz", {.kind = TypeKind::timestamptz, .scale = microsecond_scale}},
      {"timestamp_ns", {.kind = TypeKind::timestamp, .scale = nanosecond_scale}},
      {"timestamptz_ns", {.kind = TypeKind::timestamptz, .scale = nanosecond_scale}},
      {"uuid", {.kind = TypeKind::uuid}},
      {"binary", {.kind = TypeKind::binary}}};
  if (const auto found = types.find(name.starts_with("fixed[") ? "binary" : name);
      found != types.end())
    field.type = found->second;
  else if (const auto decimal = logged_decimal_type(name))
    field.type = *decimal;
  else
    field.foreign = "Iceberg's type " + std::string(name);
}

void set_default(const JsonView& given, LoggedField& field) {
  if (field.nesting != Nesting::none) field.foreign = "a nested value with a default";
  if (!field.foreign.empty()) return;
  const std::string text =
      given.value().is_string() ? std::string(given.text()) : boost::json::serialize(given.value());
  std::string scratch;
  field.has_default = true;
  if (field.type.kind != TypeKind::binary)
    field.default_text = format_cell(field.type, parse_logged_cell(field, text, scratch));
  else if (const auto bytes = parse_hex(text, scratch))
    field.default_text = format_binary(*bytes);
  else
    refuse("the default {} is not in hexadecimal", quote(text));
}

class IcebergSchemaReader {
 public:
  explicit IcebergSchemaReader(std::string_view name_mapping)
      : has_mapping_(!name_mapping.empty()) {
    if (!has_mapping_) return;
    const boost::json::value parsed = parse_json(name_mapping);
    add_names(JsonView(parsed, "its name mapping").items());
  }

  [[nodiscard]] LoggedField read_type(const JsonView& type) const {
    if (type.value().is_string()) {
      LoggedField primitive;
      set_iceberg_primitive(type.text(), primitive);
      return primitive;
    }
    if (type["type"].text() == "list")
      return {.nesting = Nesting::list, .children = {read_type(type["element"])}};
    if (type["type"].text() == "map")
      return {.nesting = Nesting::map,
              .children = {read_type(type["key"]), read_type(type["value"])}};
    LoggedField record{.nesting = Nesting::record};
    for (const JsonView& field : type["fields"].items())
      record.children.push_back(read_member(field));
    return record;
  }

 private:
  void add_names(const std::vector<JsonView>& entries) {
    for (const JsonView& entry : entries) {
      for (const JsonView& name : entry.items_of("names"))
        names_[entry.integer_of("field-id", no_field_id)].emplace_back(name.text());
      add_names(entry.items_of("fields"));
    }
  }

  [[nodiscard]] LoggedField read_member(const JsonView& field) const {
    LoggedField member = read_type(field["type"]);
    member.name = field["name"].text();
    member.id = static_cast<int32_t>(field["id"].count() & INT32_MAX);
    member.needs_ids = !has_mapping_;
    if (const auto names = names_.find(member.id); names != names_.end())
      member.stored_names = names->second;
    if (const auto given = field.find("initial-default")) set_default(*given, member);
    return member;
  }

  bool has_mapping_;
  std::map<int64_t, std::vector<std::string>> names_;
};

}  // namespace

std::vector<LoggedField> read_iceberg_schema(const JsonView& schema,
                                             std::string_view name_mapping) {
  return IcebergSchemaReader(name_mapping).read_type(schema).children;
}

}  // namespace sidekey
