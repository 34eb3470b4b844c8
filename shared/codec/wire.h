// Turns plain structs into Cap'n Proto messages and back.
//
// A struct that is sent or stored has a twin in a .capnp file. One source file beside that schema
// joins the two with SIDEKEY_WIRE_TYPE (wire_bridge.h); everyone else needs only this header.
#pragma once

#include <string>
#include <string_view>

namespace sidekey {

template <class T>
std::string encode(const T& value);

// Throws ErrorKind::corrupt if `bytes` are no such message.
template <class T>
T decode(std::string_view bytes);

}  // namespace sidekey
