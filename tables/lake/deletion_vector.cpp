#include "tables/lake/deletion_vector.h"

#include <boost/crc.hpp>

#include "shared/codec/bytes.h"
#include "shared/model/limits.h"
#include "tables/lake/metadata_files.h"

namespace sidekey {
namespace {

constexpr std::string_view vector_mark = "\xD1\xD3\x39\x64";

// Roaring's portable form, of 32 bits.
roaring::Roaring read_portable_bitmap(ByteReader& in) {
  const std::string_view bytes = in.take(
      roaring::api::roaring_bitmap_portable_deserialize_size(in.rest().begin(), in.rest().size()));
  auto* parsed =
      roaring::api::roaring_bitmap_portable_deserialize_safe(bytes.begin(), bytes.size());
  if (parsed == nullptr) refuse("a deletion vector is damaged");
  // The library's other calls trust a bitmap to be well formed.
  const char* flaw = nullptr;
  const bool is_sound = roaring::api::roaring_bitmap_internal_validate(parsed, &flaw);
  roaring::Roaring bitmap(parsed);
  if (!is_sound) refuse("a deletion vector is damaged");
  return bitmap;
}

}  // namespace

uint32_t deletable_row(uint64_t position) {
  if (!std::in_range<uint32_t>(position))
    refuse("it deletes a row that is not among the first 4,294,967,296 of its file");
  return position;
}

// It has a bitmap of the low 32 bits for each value of the high 32.
roaring::Roaring parse_deletion_vector(std::string_view bytes, uint64_t rows) {
  ByteReader in(bytes);
  if (in.take(vector_mark.size()) != vector_mark)
    refuse("a deletion vector is not in Roaring's portable form");
  roaring::Roaring deleted;
  for (auto bitmaps = in.fixed<uint64_t>(); bitmaps > 0; --bitmaps) {
    const uint64_t high = in.fixed<uint32_t>();
    const roaring::Roaring bitmap = read_portable_bitmap(in);
    if (!bitmap.isEmpty()) deletable_row(high << 32);
    deleted |= bitmap;
  }
  if (deleted.cardinality() != rows)
    refuse("a deletion vector has {} rows, where the log says {}", deleted.cardinality(), rows);
  return deleted;
}

std::string_view checked_deletion_vector(std::string_view framed) {
  ByteReader in(framed);
  const std::string_view vector = in.take(std::byteswap(in.fixed<uint32_t>()));
  boost::crc_32_type crc;
  crc.process_bytes(vector.begin(), vector.size());
  if (crc.checksum() != std::byteswap(in.fixed<uint32_t>()))
    refuse("a deletion vector fails its checksum");
  return vector;
}

DeletedRows read_deletion_vector(FileCache& files, const DeleteFile& stored) {
  const std::string key = fmt::format("vector {} {} {}", stored.offset, stored.rows, stored.uri);
  return files.objects().get<roaring::Roaring>(key, [&] {
    if (stored.bytes > metadata_bytes_max) refuse_oversized(stored.uri);
    const auto file = files.sources().open(
        {.uri = stored.uri, .bytes = stored.offset + stored.bytes, .is_logged = true});
    const std::string framed = file->read_string(stored.offset, stored.bytes);
    return std::pair(
        parsing(
            stored.uri,
            [&] { return parse_deletion_vector(checked_deletion_vector(framed), stored.rows); }),
        2 * stored.bytes);
  });
}

}  // namespace sidekey
