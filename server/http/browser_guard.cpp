#include "server/http/browser_guard.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "shared/base/text.h"

namespace sidekey {
namespace {

std::string_view without_scheme(std::string_view url) {
  const size_t mark = url.find("://");
  return mark == std::string_view::npos ? std::string_view() : url.substr(mark + 3);
}

std::string_view without_port(std::string_view authority) {
  return authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
}

bool is_our_host(std::string_view host, const std::vector<std::string>& urls) {
  static const RE2 needs_no_dns(R"((?i)localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:.]+\])");
  return RE2::FullMatch(host, needs_no_dns) || std::ranges::any_of(urls, [&](const auto& url) {
           return equal_ignoring_case(host, without_port(without_scheme(url)));
         });
}

// People type `localhost` for a console that calls itself 127.0.0.1.
bool is_our_origin(std::string origin, const std::vector<std::string>& urls) {
  if (std::ranges::contains(urls, origin)) return true;
  return RE2::Replace(&origin, "://localhost:", "://127.0.0.1:") &&
         std::ranges::contains(urls, origin);
}

}  // namespace

void guard_against_other_sites(Exchange& exchange, const std::vector<std::string>& urls) {
  const std::string_view authority = exchange.header("Host");
  if (!is_our_host(without_port(authority), urls))
    throw HttpError(
        HttpStatus::misdirected,
        fmt::format(
            "this server is not known as {}; if it should be, add that to its " SETTING("http-url"),
            quote(authority)));
  const std::string_view origin = exchange.header("Origin");
  if (origin.empty() || without_scheme(origin) == authority) return;
  if (!is_our_origin(std::string(origin), urls))
    throw HttpError(HttpStatus::forbidden,
                    fmt::format("a page from {} may not call this server", quote(origin)));
  exchange.set_header("Access-Control-Allow-Origin", origin);
  if (exchange.method() != "OPTIONS") return;
  exchange.set_header("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE");
  exchange.set_header("Access-Control-Allow-Headers", "Authorization, Content-Type");
  exchange.set_header("Access-Control-Max-Age", "600");
}

void set_page_policy(Exchange& exchange, const std::vector<std::string>& urls) {
  exchange.set_header(
      "Content-Security-Policy",
      fmt::format("default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                  "connect-src 'self' {}; base-uri 'none'; form-action 'none'; "
                  "frame-ancestors 'none'; require-trusted-types-for 'script'",
                  fmt::join(urls, " ")));
  exchange.set_header("Cross-Origin-Opener-Policy", "same-origin");
  exchange.set_header("Referrer-Policy", "same-origin");
}

}  // namespace sidekey
