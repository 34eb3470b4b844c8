#pragma once

#include <string>

namespace sidekey {

struct HostAndPort {
  std::string host;
  std::string port;
};

// Takes HOST:PORT or [IPV6]:PORT, and throws ErrorKind::usage for anything else.
HostAndPort split_address(const std::string& address);

}  // namespace sidekey
