#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sidekey {

struct AvroType {
  enum class Kind : uint8_t {
    null,
    boolean,
    integer,
    float32,
    float64,
    bytes,  // Text too.
    fixed,
    record,
    array,
    map,
    choice,
  };

  Kind kind = Kind::null;
  uint64_t fixed_bytes = 0;
  // Positions in the schema: of a record's fields, a choice's branches, or the elements' one type.
  std::vector<size_t> inner;
  std::vector<std::string> field_names;
};

// The first is the type of the file's records. Types may refer to each other in circles.
std::vector<AvroType> read_avro_schema(std::string_view json);

}  // namespace sidekey
