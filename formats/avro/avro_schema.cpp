#include "formats/avro/avro_schema.h"

#include <map>

#include "formats/text/json_view.h"
#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

using Kind = AvroType::Kind;

// A type is looked up without its namespace. One file has no reason to use a name twice.
std::string without_namespace(std::string_view name) {
  return std::string(name.substr(name.rfind('.') + 1));
}

class AvroSchemaReader {
 public:
  size_t add(const JsonView& schema) {
    if (schema.value().is_string()) return add_named(schema.text());
    if (schema.value().is_array()) return add_around(Kind::choice, schema.items());
    const JsonView type = schema["type"];
    const std::string_view kind = type.value().is_string() ? type.text() : "";
    if (kind == "array") return add_around(Kind::array, {schema["items"]});
    if (kind == "map") return add_around(Kind::map, {schema["values"]});
    if (kind == "enum") return define(schema, {.kind = Kind::integer});
    if (kind == "fixed")
      return define(schema, {.kind = Kind::fixed, .fixed_bytes = schema["size"].count()});
    if (kind != "record") return add(type);

    const size_t record = define(schema, {.kind = Kind::record});
    for (const JsonView& field : schema["fields"].items()) {
      const size_t inner = add(field["type"]);
      types[record].inner.push_back(inner);
      types[record].field_names.emplace_back(field["name"].text());
    }
    return record;
  }

  std::vector<AvroType> types;

 private:
  size_t append(AvroType type) {
    types.push_back(std::move(type));
    return types.size() - 1;
  }

  size_t define(const JsonView& schema, AvroType type) {
    return defined_[without_namespace(schema["name"].text())] = append(std::move(type));
  }

  size_t add_around(Kind kind, const std::vector<JsonView>& schemas) {
    const size_t outer = append({.kind = kind});
    for (const JsonView& schema : schemas) {
      const size_t inner = add(schema);
      types[outer].inner.push_back(inner);
    }
    return outer;
  }

  size_t add_named(std::string_view name) {
    static const std::map<std::string_view, Kind> primitives{
        {"null", Kind::null},    {"boolean", Kind::boolean}, {"int", Kind::integer},
        {"long", Kind::integer}, {"float", Kind::float32},   {"double", Kind::float64},
        {"bytes", Kind::bytes},  {"string", Kind::bytes}};
    if (const auto found = primitives.find(name); found != primitives.end())
      return append({.kind = found->second});
    const auto found = defined_.find(without_namespace(name));
    if (found == defined_.end()) refuse("its Avro schema has the unknown type {}", quote(name));
    return found->second;
  }

  std::map<std::string, size_t> defined_;
};

}  // namespace

std::vector<AvroType> read_avro_schema(std::string_view json) {
  const boost::json::value schema = parse_json(json);
  AvroSchemaReader reader;
  reader.add(JsonView(schema, "its Avro schema"));
  return std::move(reader.types);
}

}  // namespace sidekey
