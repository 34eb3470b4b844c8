#include "shared/codec/checksum.h"

#include <xxhash.h>

#include "shared/codec/bytes.h"

namespace sidekey {

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

RunningChecksum::RunningChecksum() : state_(XXH3_createState(), XXH3_freeState) {
  XXH3_64bits_reset(state_.get());
}

void RunningChecksum::add(std::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

uint64_t RunningChecksum::value() const { return XXH3_64bits_digest(state_.get()); }

void seal(std::string& bytes) { append_fixed(bytes, checksum(bytes)); }

std::string_view unseal(std::string_view sealed, const std::string& file) {
  if (sealed.size() < sizeof(uint64_t)) fail_damaged(file, "it is cut short");
  const std::string_view bytes = sealed.substr(0, sealed.size() - sizeof(uint64_t));
  if (checksum(bytes) != load<uint64_t>(bytes.end())) fail_damaged(file, "a checksum fails");
  return bytes;
}

}  // namespace sidekey
