#pragma once

#include <string>
#include <string_view>

namespace sidekey {

// An address that starts with this is a Unix socket's path.
constexpr std::string_view local_socket_mark = "unix://";

struct HostAndPort {
  std::string host;
  std::string port;
};

// Takes HOST:PORT or [IPV6]:PORT, and throws ErrorKind::usage for anything else.
HostAndPort split_address(const std::string& address);

}  // namespace sidekey
