#include "formats/input/decompressed_bytes.h"

#include <arrow/result.h>
#include <arrow/util/compression.h>

#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

using arrow::util::Codec;

template <class T>
T unless_damaged(arrow::Result<T> result) {
  if (!result.ok()) refuse("it does not decompress: {}", printable(result.status().message()));
  return std::move(result).ValueUnsafe();
}

void require_bounded(uint64_t size) {
  if (size > metadata_bytes_max)
    refuse("it holds more than {} once decompressed", format_bytes(metadata_bytes_max));
}

const uint8_t* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.begin());
}

// Snappy has no stream, and its block starts with the plain size.
std::string decompressed_snappy(std::string_view bytes) {
  const uint64_t size = ByteReader(bytes).varint();
  require_bounded(size);
  std::string plain(size, '\0');
  unless_damaged(unless_damaged(Codec::Create(arrow::Compression::SNAPPY))
                     ->Decompress(std::ssize(bytes), as_unsigned(bytes), std::ssize(plain),
                                  reinterpret_cast<uint8_t*>(plain.data())));
  return plain;
}

std::unique_ptr<Codec> stream_codec(Packing packing) {
  if (packing == Packing::zstd) return unless_damaged(Codec::Create(arrow::Compression::ZSTD));
  arrow::util::GZipCodecOptions options;
  if (packing == Packing::deflate) options.gzip_format = arrow::util::GZipFormat::DEFLATE;
  return unless_damaged(Codec::Create(arrow::Compression::GZIP, options));
}

}  // namespace

std::string decompressed_bytes(Packing packing, std::string_view bytes) {
  if (packing == Packing::snappy) return decompressed_snappy(bytes);
  const auto codec = stream_codec(packing);
  const auto stream = unless_damaged(codec->MakeDecompressor());
  std::string plain;
  std::string part(64 * kibibyte, '\0');
  while (!stream->IsFinished()) {
    const auto step =
        unless_damaged(stream->Decompress(std::ssize(bytes), as_unsigned(bytes), std::ssize(part),
                                          reinterpret_cast<uint8_t*>(part.data())));
    if (step.bytes_read == 0 && step.bytes_written == 0 && !stream->IsFinished())
      refuse("its compressed bytes are cut short");
    bytes.remove_prefix(step.bytes_read);
    plain.append(part, 0, step.bytes_written);
    require_bounded(plain.size());
  }
  return plain;
}

}  // namespace sidekey
