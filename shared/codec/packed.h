// A message as a file or a log slot holds it: a format version, the message and a checksum.
#pragma once

#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"

namespace sidekey {

template <class T>
std::string pack(uint8_t version, const T& value) {
  std::string packed = static_cast<char>(version) + encode(value);
  seal(packed);
  return packed;
}

// Damage is blamed on `holder`, and a later version is refused as that of `what`.
template <class T>
T unpack(uint8_t version, std::string_view packed, const std::string& holder,
         std::string_view what) {
  ByteReader in(unseal(packed, holder));
  require_format(what, in.fixed<uint8_t>(), version);
  return decode<T>(in.rest());
}

}  // namespace sidekey
