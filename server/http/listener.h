// A server's HTTP port, as its options ask for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/http/server.h"
#include "server/options.h"

namespace sidekey {

// Whether it is a scheme, a host and perhaps a port, in lower case, and so is safe in a header.
bool is_origin(std::string_view url);

struct HttpListener {
  std::unique_ptr<HttpServer> server;  // Null if there is to be none.
  std::vector<std::string> urls;       // Where browsers reach it; the first is told to others.

  [[nodiscard]] std::string url() const { return urls.empty() ? "" : urls.front(); }
};

// Without an address, a coordinator takes the loopback port after `listen`'s. A worker passes no
// `listen`, and then takes none.
HttpListener open_http(const HttpOptions& options, const std::string& listen = {});

}  // namespace sidekey
