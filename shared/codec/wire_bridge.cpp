#include "shared/codec/wire_bridge.h"

#include <capnp/serialize.h>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/limits.h"

namespace sidekey::wire {

void Slot::set(const ValueIn& value) {
  if (auto* parent = std::get_if<StructOut>(&parent_))
    parent->set(parent->getSchema().getFields()[index_], value);
  else
    std::get<capnp::DynamicList::Builder>(parent_).set(index_, value);
}

void Slot::set_signed(int64_t value) { set(value); }
void Slot::set_unsigned(uint64_t value) { set(value); }
void Slot::set_bool(bool value) { set(value); }
void Slot::set_enum(uint16_t value) { set(value); }

void Slot::set_bytes(std::string_view bytes) {
  if (bytes.empty()) return;
  set(capnp::Data::Reader(reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()));
}

StructOut Slot::start_struct() {
  if (auto* parent = std::get_if<StructOut>(&parent_))
    return parent->init(parent->getSchema().getFields()[index_]).as<capnp::DynamicStruct>();
  return std::get<capnp::DynamicList::Builder>(parent_)[index_].as<capnp::DynamicStruct>();
}

capnp::DynamicList::Builder Slot::start_list(size_t size) {
  if (auto* parent = std::get_if<StructOut>(&parent_))
    return parent->init(parent->getSchema().getFields()[index_], size).as<capnp::DynamicList>();
  return std::get<capnp::DynamicList::Builder>(parent_).init(index_, size).as<capnp::DynamicList>();
}

bool check_twins(capnp::StructSchema schema, std::span<const std::string_view> names) {
  const auto fields = schema.getFields();
  bool alike = fields.size() == names.size();
  for (unsigned i = 0; alike && i < names.size(); ++i) {
    std::string name(names[i]);
    std::erase(name, '_');
    alike = equal_ignoring_case(name, fields[i].getProto().getName().cStr());
  }
  const std::string claim =
      fmt::format("{} has the fields of its C++ twin", schema.getShortDisplayName().cStr());
  invariant(alike, claim.c_str());
  return alike;
}

ValueIn field_of(const StructIn& in, unsigned field) {
  return in.get(in.getSchema().getFields()[field]);
}

bool has_field(const StructIn& in, unsigned field) {
  return in.has(in.getSchema().getFields()[field]);
}

unsigned union_case(const StructIn& in) {
  KJ_IF_MAYBE (field, in.which()) return field->getIndex();
  fail(ErrorKind::corrupt, "a {} is of an unknown kind; a newer sidekey may have written it",
       in.getSchema().getShortDisplayName().cStr());
}

uint16_t enum_of(const ValueIn& in) {
  const auto value = in.as<capnp::DynamicEnum>();
  if (value.getRaw() < value.getSchema().getEnumerants().size()) return value.getRaw();
  fail(ErrorKind::corrupt, "a {} has the unknown value {}; a newer sidekey may have written it",
       value.getSchema().getShortDisplayName().cStr(), value.getRaw());
}

std::string bytes_of(const ValueIn& in) {
  const auto bytes = in.as<capnp::Data>().asChars();
  return {bytes.begin(), bytes.end()};
}

std::string build(capnp::StructSchema schema, const std::function<void(StructOut)>& fill) {
  capnp::MallocMessageBuilder message;
  fill(message.initRoot<capnp::DynamicStruct>(schema));
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().end()};
}

void parse(capnp::StructSchema schema, std::string_view bytes,
           const std::function<void(StructIn)>& take) {
  const char* name = schema.getShortDisplayName().cStr();
  if (bytes.empty() || bytes.size() % sizeof(capnp::word) != 0)
    fail(ErrorKind::corrupt, "{} bytes cannot be a {}", bytes.size(), name);
  // The copy aligns the words.
  auto words = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  put_bytes(words.asChars().begin(), bytes);
  // Each word is read once, so a message that costs more than its size points into itself.
  // Only a query's condition nests without a bound of its own: four levels for each pair of
  // brackets.
  const capnp::ReaderOptions limits{.traversalLimitInWords = (2 * words.size()) + 64,
                                    .nestingLimit = (4 * predicate_depth_max) + 32};
  try {
    capnp::FlatArrayMessageReader message(words, limits);
    take(message.getRoot<capnp::DynamicStruct>(schema));
  } catch (const kj::Exception& problem) {
    fail(ErrorKind::corrupt, "a {} cannot be read: {}", name, problem.getDescription().cStr());
  }
}

}  // namespace sidekey::wire
