#include "shared/codec/wire_bridge.h"

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <bit>
#include <cstring>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/limits.h"

namespace sidekey::wire {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they are");

// What a field gives back after the low bits of `value` were stored in it.
uint64_t as_stored(const Shape& shape, uint64_t value) {
  const unsigned unused = 64 - shape.bits;
  return shape.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(value << unused) >> unused)
                         : (value << unused) >> unused;
}

capnp::Data::Reader as_data(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}

std::string as_string(capnp::Data::Reader data) { return {data.asChars().begin(), data.size()}; }

}  // namespace

void StructOut::put_number(const Field& field, uint64_t value) {
  const unsigned bits = field.shape->bits;
  invariant(bits > 0 && as_stored(*field.shape, value) == value, "a number fits its field");
  kj::byte* const place = raw_.getDataSection().begin() + (field.offset * bits / 8);
  if (bits == 1)
    *place |= value << (field.offset % 8);
  else
    std::memcpy(place, &value, bits / 8);
}

capnp::AnyPointer::Builder StructOut::pointer(unsigned field) {
  invariant(shape_->fields[field].shape->bits == 0, "a number's twin is a number");
  return raw_.getPointerSection()[shape_->fields[field].offset];
}

void StructOut::choose_union_case(unsigned field) {
  invariant(field < shape_->fields.size(), "a union has the cases of its C++ twin");
  put_number(shape_->union_case, field);
}

void StructOut::set_number(unsigned field, uint64_t value) {
  // A new message is all zeros.
  if (value != 0) put_number(shape_->fields[field], value);
}

void StructOut::set_bytes(unsigned field, std::string_view bytes) {
  pointer(field).setAs<capnp::Data>(as_data(bytes));
}

void StructOut::set_list(unsigned field, const std::vector<std::string>& elements) {
  auto list = pointer(field).initAs<capnp::List<capnp::Data>>(elements.size());
  for (unsigned i = 0; i < elements.size(); ++i)
    if (!elements[i].empty()) list.set(i, as_data(elements[i]));
}

void StructOut::set_list(unsigned field, const std::vector<uint32_t>& elements) {
  auto list = pointer(field).initAs<capnp::List<uint32_t>>(elements.size());
  for (unsigned i = 0; i < elements.size(); ++i) list.set(i, elements[i]);
}

StructOut StructOut::start_struct(unsigned field) {
  const Shape& inner = *shape_->fields[field].shape;
  return {inner, pointer(field).initAsAnyStruct(inner.data_words, inner.pointers)};
}

ListOut StructOut::start_list(unsigned field, size_t size) {
  const Shape& element = *shape_->fields[field].shape->element;
  return {element,
          pointer(field).initAsListOfAnyStruct(element.data_words, element.pointers, size)};
}

StructOut ListOut::at(unsigned index) { return {*element_, raw_[index]}; }

uint64_t StructIn::take_number(const Field& field) const {
  const unsigned bits = field.shape->bits;
  invariant(bits > 0, "a number's twin is a number");
  const auto data = raw_.getDataSection();
  if ((field.offset + 1) * bits > data.size() * 8) return 0;
  const kj::byte* const place = data.begin() + (field.offset * bits / 8);
  if (bits == 1) return (*place >> (field.offset % 8)) & 1U;
  uint64_t value = 0;
  std::memcpy(&value, place, bits / 8);
  return as_stored(*field.shape, value);
}

capnp::AnyPointer::Reader StructIn::pointer(unsigned field) const {
  const auto pointers = raw_.getPointerSection();
  const unsigned offset = shape_->fields[field].offset;
  return offset < pointers.size() ? pointers[offset] : capnp::AnyPointer::Reader();
}

unsigned StructIn::union_case() const {
  const uint64_t held = take_number(shape_->union_case);
  if (held < shape_->fields.size()) return held;
  fail(ErrorKind::corrupt, "a {} is of an unknown kind; a newer sidekey may have written it",
       shape_->name);
}

bool StructIn::has(unsigned field) const { return !pointer(field).isNull(); }

uint64_t StructIn::number(unsigned field) const {
  const Shape& shape = *shape_->fields[field].shape;
  const uint64_t value = take_number(shape_->fields[field]);
  if (shape.enumerants == 0 || value < shape.enumerants) return value;
  fail(ErrorKind::corrupt, "a {} has the unknown value {}; a newer sidekey may have written it",
       shape.name, value);
}

std::string StructIn::bytes(unsigned field) const {
  return as_string(pointer(field).getAs<capnp::Data>());
}

void StructIn::copy_list(unsigned field, std::vector<std::string>& elements) const {
  for (const auto data : pointer(field).getAs<capnp::List<capnp::Data>>())
    elements.push_back(as_string(data));
}

void StructIn::copy_list(unsigned field, std::vector<uint32_t>& elements) const {
  for (const uint32_t number : pointer(field).getAs<capnp::List<uint32_t>>())
    elements.push_back(number);
}

StructIn StructIn::inner_struct(unsigned field) const {
  return {*shape_->fields[field].shape, pointer(field).getAs<capnp::AnyStruct>()};
}

ListIn StructIn::list(unsigned field) const {
  const auto list = pointer(field).getAs<capnp::AnyList>();
  if (list.size() > 0 && list.getElementSize() != capnp::ElementSize::INLINE_COMPOSITE)
    fail(ErrorKind::corrupt, "a {} holds the wrong kind of list", shape_->name);
  return {*shape_->fields[field].shape->element, list.as<capnp::List<capnp::AnyStruct>>()};
}

StructIn ListIn::at(unsigned index) const { return {*element_, raw_[index]}; }

bool check_twins(const Shape& shape, std::span<const std::string_view> names) {
  bool alike = shape.fields.size() == names.size();
  for (unsigned i = 0; alike && i < names.size(); ++i) {
    std::string name(names[i]);
    std::erase(name, '_');
    alike = equal_ignoring_case(name, shape.fields[i].name);
  }
  invariant(alike, fmt::format("{} has the fields of its C++ twin", shape.name).c_str());
  return alike;
}

std::string build(const Shape& shape, const std::function<void(StructOut&)>& fill) {
  capnp::MallocMessageBuilder message;
  StructOut out(shape, message.initRoot<capnp::AnyPointer>().initAsAnyStruct(shape.data_words,
                                                                             shape.pointers));
  fill(out);
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().end()};
}

void parse(const Shape& shape, std::string_view bytes,
           const std::function<void(const StructIn&)>& take) {
  if (bytes.empty() || bytes.size() % sizeof(capnp::word) != 0)
    fail(ErrorKind::corrupt, "{} bytes cannot be a {}", bytes.size(), shape.name);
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
    take({shape, message.getRoot<capnp::AnyPointer>().getAs<capnp::AnyStruct>()});
  } catch (const kj::Exception& problem) {
    fail(ErrorKind::corrupt, "a {} cannot be read: {}", shape.name,
         problem.getDescription().cStr());
  }
}

}  // namespace sidekey::wire
