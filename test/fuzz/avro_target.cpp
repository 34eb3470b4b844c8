// The binary forms in a lake table's metadata. The choices are an Avro file, a deletion vector, and
// the header of a Parquet page.
#include "formats/avro/avro_file.h"
#include "formats/columnar/parquet_page_header.h"
#include "shared/codec/bytes.h"
#include "tables/lake/deletion_vector.h"
#include "test/fuzz/target.h"

namespace sidekey::fuzz {
namespace {

using namespace std::string_literals;

void take_vector(ByteReader in) {
  const uint64_t rows = in.varint();
  uint64_t listed = 0;
  const roaring::Roaring deleted = parse_deletion_vector(in.rest(), rows);
  // A few bytes can hold billions of rows as one run.
  for (auto row = deleted.begin(); row != deleted.end() && listed < 1000; ++row, ++listed)
    invariant(deleted.contains(*row), "a vector has each row that it lists");
}

void take_avro_input(unsigned choice, std::string_view input) {
  if (choice % 3 == 1) {
    take_vector(ByteReader(input));
  } else if (choice % 3 == 2) {
    if (!read_page_header(input)) refuse("it is no whole header");
  } else {
    uint64_t records = 0;
    AvroFile(input).for_each_record([&](const JsonView& /*record*/) { ++records; });
    if (records == 0) refuse("it has no record");
  }
}

// Avro doubles a size, to make room for a sign.
std::string avro_bytes(std::string_view bytes) {
  std::string written;
  append_varint(written, 2 * bytes.size());
  return written += bytes;
}

// With one block of one record.
std::string avro_seed(std::string_view schema, std::string_view codec, std::string_view block) {
  const std::string sync_mark(16, 's');
  return "0Obj\x01\x04" + avro_bytes("avro.schema") + avro_bytes(schema) +
         avro_bytes("avro.codec") + avro_bytes(codec) + '\0' + sync_mark + '\x02' +
         avro_bytes(block) + sync_mark;
}

std::string vector_seed() {
  roaring::Roaring rows{3, 70'000};
  rows.addRange(100, 200);
  rows.runOptimize();
  std::string bitmap(rows.getSizeInBytes(), '\0');
  rows.write(bitmap.data());
  return "1\x66\xD1\xD3\x39\x64\x01\0\0\0\0\0\0\0\0\0\0\0"s + bitmap;
}

std::vector<std::string> avro_seeds() {
  constexpr std::string_view every_type =
      R"({"type":"record","name":"r","fields":[{"name":"a","type":{"type":"array","items":"long"}},)"
      R"({"name":"m","type":{"type":"map","values":"boolean"}},{"name":"s","type":"float"},)"
      R"({"name":"f","type":{"type":"fixed","name":"x","size":2}},{"name":"next","type":["null","r"]}]})";
  return {avro_seed(every_type, "null", "\x03\x04\x02\x04\0\x02\x02k\x01\0\0\0\0\0xy\0"s),
          avro_seed(R"("string")", "deflate", "\x01\x02\0\xFD\xFF\x02z"s),
          avro_seed(R"("long")", "snappy", "\x01\0\0\xD2\x02\xEF\x8D"s),
          avro_seed(R"("long")", "zstandard", "\x28\xB5\x2F\xFD\x20\x01\x09\0\0\x02"s),
          vector_seed(),
          "2\x15\0\x15\x10\x15\x10\x2C\x15\x04\x15\0\0\0"s};
}

}  // namespace

const Target avro_target{.name = "avro", .take = take_avro_input, .seeds = avro_seeds};

}  // namespace sidekey::fuzz
