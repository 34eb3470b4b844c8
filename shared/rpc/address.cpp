#include "shared/rpc/address.h"

#include <charconv>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {

HostAndPort split_address(const std::string& address) {
  const size_t colon = address.rfind(':');
  HostAndPort parts{.host = address.substr(0, colon), .port = address.substr(colon + 1)};
  const std::string_view digits = parts.port;
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (colon == std::string::npos || colon == 0 || error != std::errc() || end != digits.end())
    fail(ErrorKind::usage, "{} is not an address; write HOST:PORT, as in 127.0.0.1:7410",
         quote(address));
  if (parts.host.starts_with('[') && parts.host.ends_with(']'))
    parts.host = parts.host.substr(1, parts.host.size() - 2);
  return parts;
}

}  // namespace sidekey
