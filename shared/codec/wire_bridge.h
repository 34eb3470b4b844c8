// Copies a plain struct to and from its Cap'n Proto twin, field by field in declaration order.
//
//   std::string    Data                  std::vector    List
//   enum           enum or integer       std::map       List of (key, value)
//   std::optional  struct, maybe null    std::variant   struct holding one unnamed union
//   std::shared_ptr  struct; a message within one process then shares it
//
// A class with constructors names the plain struct that it derives from as its `Fields`. A struct
// that an earlier release stored in another form has an `upgrade_stored`, called after each read.
//
// Field names are compared at a struct's first use, so twins that drift apart stop the first test
// that touches them instead of swapping two fields in stored data.
#pragma once

#include <capnp/dynamic.h>
#include <capnp/message.h>

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "shared/codec/wire.h"

namespace sidekey::wire {

using StructOut = capnp::DynamicStruct::Builder;
using StructIn = capnp::DynamicStruct::Reader;
using ValueIn = capnp::DynamicValue::Reader;

// A struct's field or a list's element, to be written.
class Slot {
 public:
  Slot(StructOut parent, unsigned field) : parent_(parent), index_(field) {}
  Slot(capnp::DynamicList::Builder parent, unsigned element) : parent_(parent), index_(element) {}

  void set_signed(int64_t value);
  void set_unsigned(uint64_t value);
  void set_bool(bool value);
  void set_enum(uint16_t value);
  void set_bytes(std::string_view bytes);
  StructOut start_struct();
  capnp::DynamicList::Builder start_list(size_t size);

 private:
  void set(const ValueIn& value);

  std::variant<StructOut, capnp::DynamicList::Builder> parent_;
  unsigned index_;
};

bool check_twins(capnp::StructSchema schema, std::span<const std::string_view> names);
ValueIn field_of(const StructIn& in, unsigned field);
bool has_field(const StructIn& in, unsigned field);
unsigned union_case(const StructIn& in);
uint16_t enum_of(const ValueIn& in);
std::string bytes_of(const ValueIn& in);
std::string build(capnp::StructSchema schema, const std::function<void(StructOut)>& fill);
void parse(capnp::StructSchema schema, std::string_view bytes,
           const std::function<void(StructIn)>& take);

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
constexpr bool is_a<Template<Args...>, Template> = true;

template <class T>
void check_twins_once(capnp::StructSchema schema) {
  [[maybe_unused]] static const bool checked = check_twins(schema, boost::pfr::names_as_array<T>());
}

template <class T>
void write(Slot slot, const T& value);

template <class T>
void write_struct(StructOut out, const T& value) {
  if constexpr (is_a<T, std::variant>) {
    std::visit([&](const auto& held) { write(Slot(out, value.index()), held); }, value);
  } else if constexpr (is_a<T, std::pair>) {
    write(Slot(out, 0), value.first);
    write(Slot(out, 1), value.second);
  } else if constexpr (requires { typename T::Fields; }) {
    write_struct<typename T::Fields>(out, value);
  } else if constexpr (!std::is_empty_v<T>) {
    check_twins_once<T>(out.getSchema());
    unsigned field = 0;
    boost::pfr::for_each_field(value, [&](const auto& held) { write(Slot(out, field++), held); });
  }
}

template <class T>
void write(Slot slot, const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    slot.set_bool(value);
  } else if constexpr (std::is_enum_v<T>) {
    slot.set_enum(static_cast<uint16_t>(value));
  } else if constexpr (std::is_signed_v<T>) {
    slot.set_signed(value);
  } else if constexpr (std::is_unsigned_v<T>) {
    slot.set_unsigned(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    slot.set_bytes(value);
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    if (value) write(slot, *value);
  } else if constexpr (is_a<T, std::vector> || is_a<T, std::map>) {
    if (value.empty()) return;
    const auto list = slot.start_list(value.size());
    unsigned index = 0;
    for (const auto& element : value) write(Slot(list, index++), element);
  } else {
    write_struct(slot.start_struct(), value);
  }
}

template <class T>
void read(const ValueIn& in, T& value);

template <class T>
void read_field(const StructIn& in, unsigned field, T& value) {
  if constexpr (is_a<T, std::optional>) {
    if (has_field(in, field)) read(field_of(in, field), value.emplace());
  } else if constexpr (is_a<T, std::shared_ptr>) {
    const auto held = std::make_shared<std::remove_const_t<typename T::element_type>>();
    read(field_of(in, field), *held);
    value = held;
  } else {
    read(field_of(in, field), value);
  }
}

template <class T>
void read_struct(const StructIn& in, T& value) {
  if constexpr (is_a<T, std::variant>) {
    const unsigned held = union_case(in);
    [&]<size_t... Case>(std::index_sequence<Case...>) {
      ((Case == held ? read_field(in, held, value.template emplace<Case>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (is_a<T, std::pair>) {
    read_field(in, 0, value.first);
    read_field(in, 1, value.second);
  } else if constexpr (requires { typename T::Fields; }) {
    read_struct<typename T::Fields>(in, value);
  } else if constexpr (!std::is_empty_v<T>) {
    check_twins_once<T>(in.getSchema());
    unsigned field = 0;
    boost::pfr::for_each_field(value, [&](auto& held) { read_field(in, field++, held); });
    if constexpr (requires { upgrade_stored(value); }) upgrade_stored(value);
  }
}

template <class T>
void read(const ValueIn& in, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(enum_of(in));
  } else if constexpr (std::is_integral_v<T>) {
    value = in.as<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = bytes_of(in);
  } else if constexpr (is_a<T, std::vector>) {
    for (const ValueIn element : in.as<capnp::DynamicList>()) read(element, value.emplace_back());
  } else if constexpr (is_a<T, std::map>) {
    for (const ValueIn element : in.as<capnp::DynamicList>()) {
      std::pair<typename T::key_type, typename T::mapped_type> entry;
      read(element, entry);
      value.insert(value.end(), std::move(entry));
    }
  } else {
    read_struct(in.as<capnp::DynamicStruct>(), value);
  }
}

}  // namespace sidekey::wire

// Defines encode and decode for sidekey::Type, whose twin is proto::Type.
#define SIDEKEY_WIRE_TYPE(Type)                                                       \
  template <>                                                                         \
  std::string encode(const Type& value) {                                             \
    return wire::build(capnp::Schema::from<proto::Type>(),                            \
                       [&](wire::StructOut out) { wire::write_struct(out, value); }); \
  }                                                                                   \
  template <>                                                                         \
  Type decode(std::string_view bytes) {                                               \
    Type value;                                                                       \
    wire::parse(capnp::Schema::from<proto::Type>(), bytes,                            \
                [&](wire::StructIn in) { wire::read_struct(in, value); });            \
    return value;                                                                     \
  }
