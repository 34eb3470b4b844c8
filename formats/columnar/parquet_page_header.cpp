#include "formats/columnar/parquet_page_header.h"

#include <map>

#include "shared/codec/bytes.h"

namespace sidekey {
namespace {

// The types of Thrift's compact protocol that a header has.
enum ThriftType : uint8_t {
  thrift_stop = 0,
  thrift_true = 1,
  thrift_false = 2,
  thrift_int16 = 4,
  thrift_int32 = 5,
  thrift_int64 = 6,
  thrift_bytes = 8,
  thrift_struct = 12,
};

// A struct's integers, each under its field's number. An inner struct's field adds two digits to
// the number of that struct.
using ThriftIntegers = std::map<int, uint64_t>;

constexpr int page_type_field = 1;
constexpr int stored_size_field = 3;
constexpr int entries_field = 501;
constexpr int version_2_entries_field = 801;

void read_thrift_struct(ByteReader& in, int path, ThriftIntegers& integers) {
  constexpr int path_max = 1'000'000;
  if (path > path_max) refuse("a page's header nests too deep");
  for (uint64_t field = 0;;) {
    const auto mark = in.fixed<uint8_t>();
    if (mark == thrift_stop) return;
    field = mark >> 4 != 0 ? field + (mark >> 4) : in.varint() / 2;
    if (field == 0 || field >= 100) refuse("a page's header is damaged");
    const int inner_path = (path * 100) + static_cast<int>(field);
    switch (mark & 0x0F) {
      case thrift_true:
      case thrift_false: break;
      case thrift_int16:
      case thrift_int32:
      // The lowest bit is the sign, and no size or count has one.
      case thrift_int64: integers[inner_path] = in.varint() / 2; break;
      case thrift_bytes: in.sized(); break;
      case thrift_struct: read_thrift_struct(in, inner_path, integers); break;
      default: refuse("a page's header is damaged");
    }
  }
}

}  // namespace

std::optional<PageHeader> read_page_header(std::string_view bytes) {
  ByteReader in(bytes);
  ThriftIntegers integers;
  try {
    read_thrift_struct(in, 0, integers);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt) throw;
    return std::nullopt;
  }
  PageHeader header{.bytes = bytes.size() - in.rest().size() + integers[stored_size_field],
                    .entries = integers[entries_field] + integers[version_2_entries_field]};
  const uint64_t type = integers[page_type_field];
  if (type == 0 || type == 3) header.kind = PageHeader::Kind::data;
  if (type == 2) header.kind = PageHeader::Kind::dictionary;
  return header;
}

}  // namespace sidekey
