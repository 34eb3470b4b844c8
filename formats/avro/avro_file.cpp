#include "formats/avro/avro_file.h"

#include <boost/crc.hpp>
#include <boost/json/monotonic_resource.hpp>

#include "formats/input/decompressed_bytes.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

namespace json = boost::json;

constexpr std::string_view avro_mark = "Obj\x01";
constexpr size_t sync_mark_bytes = 16;
constexpr size_t avro_depth_max = 64;
// A null or an empty record takes no bytes, so a few bytes could claim any number of them. A
// value's weight is about the memory that it takes.
constexpr uint64_t value_weight = 32;
constexpr uint64_t weight_per_byte_max = 16 * value_weight;
constexpr uint64_t record_weight_max = 128 * mebibyte;

int64_t read_avro_long(ByteReader& in) {
  const uint64_t zigzag = in.varint();
  return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
}

// A negative size becomes a huge one, which the reader refuses.
std::string_view read_avro_bytes(ByteReader& in) { return in.take(read_avro_long(in)); }

// Arrays and maps come in counted runs. A negative count is followed by the run's size.
template <class ReadElement>
void for_each_element(ByteReader& in, ReadElement read_element) {
  while (const int64_t count = read_avro_long(in)) {
    if (count < 0) read_avro_long(in);
    for (uint64_t left = count < 0 ? -static_cast<uint64_t>(count) : count; left > 0; --left)
      read_element();
  }
}

class AvroBlock {
 public:
  AvroBlock(const std::vector<AvroType>& types, std::string_view bytes)
      : types_(types), in_(bytes), weight_left_((bytes.size() + 1) * weight_per_byte_max) {}

  [[nodiscard]] bool is_at_end() const { return in_.empty(); }

  void read_record(json::value& record) {
    record_weight_ = 0;
    read(types_[0], 0, record);
  }

 private:
  void charge(uint64_t weight) {
    record_weight_ += weight;
    if (weight > weight_left_ || record_weight_ > record_weight_max)
      refuse("it claims more values than its bytes can hold");
    weight_left_ -= weight;
  }

  void read(const AvroType& type, size_t depth, json::value& out) {
    if (depth > avro_depth_max) refuse("its values nest more than {} deep", avro_depth_max);
    charge(value_weight);
    using enum AvroType::Kind;
    switch (type.kind) {
      case null: break;
      case boolean: out = in_.fixed<uint8_t>() != 0; break;
      case integer: out = read_avro_long(in_); break;
      case float32: out = in_.fixed<float>(); break;
      case float64: out = in_.fixed<double>(); break;
      case bytes: out = read_avro_bytes(in_); break;
      case fixed: out = in_.take(type.fixed_bytes); break;
      case record: read_fields(type, depth + 1, out.emplace_object()); break;
      case array: read_elements(types_[type.inner[0]], depth + 1, out.emplace_array()); break;
      case map: read_entries(types_[type.inner[0]], depth + 1, out.emplace_object()); break;
      case choice: {
        const uint64_t branch = read_avro_long(in_);
        if (branch >= type.inner.size()) refuse("a value is of no type that its schema allows");
        read(types_[type.inner[branch]], depth + 1, out);
      }
    }
  }

  void read_fields(const AvroType& type, size_t depth, json::object& out) {
    out.reserve(type.inner.size());
    for (size_t i = 0; i < type.inner.size(); ++i) {
      charge(type.field_names[i].size());
      read(types_[type.inner[i]], depth, out[type.field_names[i]]);
    }
  }

  void read_elements(const AvroType& type, size_t depth, json::array& out) {
    for_each_element(in_, [&] { read(type, depth, out.emplace_back(nullptr)); });
  }

  void read_entries(const AvroType& type, size_t depth, json::object& out) {
    for_each_element(in_, [&] { read(type, depth, out[read_avro_bytes(in_)]); });
  }

  const std::vector<AvroType>& types_;
  ByteReader in_;
  uint64_t weight_left_;
  uint64_t record_weight_ = 0;
};

std::string plain_block(std::string_view codec, std::string_view stored) {
  if (codec.empty() || codec == "null") return std::string(stored);
  if (codec == "deflate") return decompressed_bytes(Packing::deflate, stored);
  if (codec == "zstandard") return decompressed_bytes(Packing::zstd, stored);
  if (codec != "snappy") refuse("sidekey does not read Avro's codec {}", quote(codec));
  ByteReader in(stored);
  std::string plain =
      decompressed_bytes(Packing::snappy, in.take(stored.size() - sizeof(uint32_t)));
  boost::crc_32_type crc;
  crc.process_bytes(plain.data(), plain.size());
  if (crc.checksum() != std::byteswap(in.fixed<uint32_t>())) refuse("a block fails its checksum");
  return plain;
}

}  // namespace

AvroFile::AvroFile(std::string_view bytes) {
  if (!bytes.starts_with(avro_mark)) refuse("it is no Avro file");
  ByteReader in(bytes.substr(avro_mark.size()));
  for_each_element(in, [&] {
    const std::string_view key = read_avro_bytes(in);
    notes_[key] = read_avro_bytes(in);
  });
  sync_mark_ = in.take(sync_mark_bytes);
  blocks_ = in.rest();
  types_ = read_avro_schema(note("avro.schema"));
}

std::string_view AvroFile::note(std::string_view key) const {
  const auto found = notes_.find(key);
  return found == notes_.end() ? std::string_view() : found->second;
}

void AvroFile::for_each_record(const std::function<void(const JsonView&)>& visit) const {
  uint64_t plain_bytes = 0;
  for (ByteReader in(blocks_); !in.empty();) {
    const uint64_t records = read_avro_long(in);
    const std::string plain = plain_block(note("avro.codec"), read_avro_bytes(in));
    if (in.take(sync_mark_bytes) != sync_mark_) refuse("a block does not end where it should");
    plain_bytes += plain.size();
    if (plain_bytes > metadata_bytes_max)
      refuse("it holds more than {} once decompressed", format_bytes(metadata_bytes_max));
    AvroBlock block(types_, plain);
    for (uint64_t i = 0; i < records; ++i) {
      json::monotonic_resource memory;
      json::value record(&memory);
      block.read_record(record);
      visit(JsonView(record, "a record"));
    }
    if (!block.is_at_end()) refuse("a block holds more than its records");
  }
}

}  // namespace sidekey
