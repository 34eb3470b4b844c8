#include "shared/codec/wire_shape.h"

#include <deque>
#include <mutex>
#include <unordered_map>

#include "shared/base/error.h"

namespace sidekey::wire {
namespace {

class Shapes {
 public:
  const Shape& of_struct(capnp::StructSchema schema) {
    const auto [found, is_new] = structs_.try_emplace(schema);
    Shape& shape = found->second;
    // A struct that holds itself finds its own entry here, before that is filled in.
    if (!is_new) return shape;
    const auto node = schema.getProto().getStruct();
    shape.name = schema.getShortDisplayName().cStr();
    shape.data_words = node.getDataWordCount();
    shape.pointers = node.getPointerCount();
    const bool is_union = node.getDiscriminantCount() > 0;
    if (is_union)
      shape.union_case =
          Field{.shape = &keep({.bits = 16}), .offset = node.getDiscriminantOffset()};
    for (const auto field : schema.getFields()) {
      const auto declared = field.getProto();
      invariant(declared.isSlot() && !declared.getSlot().getHadExplicitDefault(),
                "schemas have no groups and no default values");
      invariant(!is_union || declared.getDiscriminantValue() == field.getIndex(),
                "a union is all of its struct");
      shape.fields.push_back({.shape = &of_type(field.getType()),
                              .name = declared.getName().cStr(),
                              .offset = declared.getSlot().getOffset()});
    }
    return shape;
  }

 private:
  const Shape& of_type(capnp::Type type) {
    using Is = capnp::schema::Type;
    switch (type.which()) {
      case Is::BOOL: return keep({.bits = 1});
      case Is::UINT8: return keep({.bits = 8});
      case Is::UINT16: return keep({.bits = 16});
      case Is::UINT32: return keep({.bits = 32});
      case Is::UINT64: return keep({.bits = 64});
      case Is::INT32: return keep({.bits = 32, .is_signed = true});
      case Is::INT64: return keep({.bits = 64, .is_signed = true});
      case Is::ENUM:
        return keep({.bits = 16,
                     .enumerants = type.asEnum().getEnumerants().size(),
                     .name = type.asEnum().getShortDisplayName().cStr()});
      case Is::LIST: return keep({.element = &of_type(type.asList().getElementType())});
      case Is::STRUCT: return of_struct(type.asStruct());
      default:
        invariant(type.isData(), "schemas use only the types that the bridge knows");
        return keep({});
    }
  }

  const Shape& keep(Shape shape) { return others_.emplace_back(std::move(shape)); }

  // Not by id, which all the uses of a generic struct share.
  using Hash = decltype([](capnp::StructSchema schema) { return schema.hashCode(); });
  std::unordered_map<capnp::StructSchema, Shape, Hash> structs_;
  std::deque<Shape> others_;
};

}  // namespace

const Shape& shape_of(capnp::StructSchema schema) {
  // Never destroyed, since threads may still send messages while the process ends.
  static auto* const shapes = new Shapes;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return shapes->of_struct(schema);
}

}  // namespace sidekey::wire
