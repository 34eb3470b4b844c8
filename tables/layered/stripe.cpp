#include "tables/layered/stripe.h"

#include "shared/codec/bytes.h"

namespace sidekey {

std::string page_key(uint32_t stripe, PageKind kind, std::string_view name) {
  std::string key;
  append_fixed(key, std::byteswap(stripe));
  key += static_cast<char>(kind);
  key += name;
  return key;
}

std::string encode_directory(const std::vector<Stripe>& stripes) {
  std::string bytes;
  append_fixed(bytes, table_format_version);
  for (const Stripe& stripe : stripes) {
    append_sized(bytes, stripe.first_key);
    append_sized(bytes, stripe.last_key);
    append_varint(bytes, stripe.rows);
    append_varint(bytes, stripe.has_deletes ? 1 : 0);
    append_varint(bytes, stripe.oldest_ms);
    append_varint(bytes, stripe.newest_ms);
  }
  return bytes;
}

std::vector<Stripe> decode_directory(std::string_view bytes, const std::string& file) {
  ByteReader in(bytes);
  require_format("table file " + file, in.fixed<uint8_t>(), table_format_version);
  std::vector<Stripe> stripes;
  while (!in.empty())
    stripes.push_back({.first_key = std::string(in.sized()),
                       .last_key = std::string(in.sized()),
                       .rows = static_cast<uint32_t>(in.varint()),
                       .has_deletes = in.varint() != 0,
                       .oldest_ms = static_cast<int64_t>(in.varint()),
                       .newest_ms = static_cast<int64_t>(in.varint())});
  return stripes;
}

}  // namespace sidekey
