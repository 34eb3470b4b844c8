// Where a Cap'n Proto type keeps its parts. Asking the schema for each field of each message would
// be half of a lookup's work, so the answers are collected once.
#pragma once

#include <capnp/schema.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace sidekey::wire {

struct Shape;

struct Field {
  const Shape* shape = nullptr;
  std::string_view name;
  // In the struct's pointers, or in its data in units of the field's own width.
  uint32_t offset = 0;
};

struct Shape {
  // Of a number, an enum or a flag. It is 0 for what lies behind a pointer.
  unsigned bits = 0;
  bool is_signed = false;
  // Of an enum.
  unsigned enumerants = 0;
  // Of a list.
  const Shape* element = nullptr;
  // Of a struct. The name is an enum's too.
  std::string_view name;
  uint16_t data_words = 0;
  uint16_t pointers = 0;
  std::vector<Field> fields;
  // Of a struct whose fields are one union: the number that says which of them is held.
  Field union_case;
};

// Shapes live as long as the process.
const Shape& shape_of(capnp::StructSchema schema);

}  // namespace sidekey::wire
