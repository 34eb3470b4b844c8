// A server's HTTP port, as its options ask for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/http/server.h"

namespace sidekey {

// `fallback` says in the help what happens without --http.
std::vector<Option> with_http_options(std::vector<Option> own, const std::string& fallback);
Option http_url_option();

// Whether it is a scheme, a host and perhaps a port, in lower case, and so is safe in a header.
bool is_origin(std::string_view url);

struct HttpListener {
  std::unique_ptr<HttpServer> server;  // Null if there is to be none.
  std::vector<std::string> urls;       // Where browsers reach it; the first is told to others.

  [[nodiscard]] std::string url() const { return urls.empty() ? "" : urls.front(); }
};

// Without --http, a coordinator takes the loopback port after `listen`'s. A worker passes no
// `listen`, and then takes none.
HttpListener open_http(const Arguments& arguments, const std::string& listen = {});

}  // namespace sidekey
