#include "server/http/router.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <ranges>

#include "shared/base/text.h"

namespace sidekey {
namespace {

std::string percent_decoded(std::string_view segment) {
  std::string text;
  for (size_t i = 0; i < segment.size(); ++i) {
    auto byte = static_cast<uint8_t>(segment[i]);
    if (byte == '%') {
      const std::string_view digits = segment.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
        refuse("{} has a % without two hex digits", quote(segment));
      i += 2;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

std::optional<std::vector<std::string>> match(std::string_view route, std::string_view path) {
  if (std::ranges::count(route, '/') != std::ranges::count(path, '/')) return std::nullopt;
  std::vector<std::string> names;
  for (const auto [wanted, found] :
       std::views::zip(std::views::split(route, '/'), std::views::split(path, '/'))) {
    if (std::string_view(wanted) == "*" && !found.empty())
      names.push_back(percent_decoded(std::string_view(found)));
    else if (!std::ranges::equal(wanted, found))
      return std::nullopt;
  }
  return names;
}

void require_right(Exchange& exchange, const ApiTokens& tokens, Right needed) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view header = exchange.header("Authorization");
  const bool given = equal_ignoring_case(header.substr(0, scheme.size()), scheme);
  const Right held =
      given ? tokens.right_of(header.substr(scheme.size()), SystemClock().calendar_time())
            : Right::none;
  if (held >= needed) return;
  if (held == Right::read && needed == Right::write)
    throw HttpError(HttpStatus::forbidden, "this token is read-only");
  exchange.set_header("WWW-Authenticate", "Bearer");
  if (!given)
    throw HttpError(HttpStatus::unauthorized,
                    "send `Authorization: Bearer TOKEN`; `sidekey api-token` prints a token");
  throw HttpError(HttpStatus::unauthorized,
                  needed == Right::sign_in ? "this is not the cluster's secret"
                                           : "the token is not this cluster's, or has expired");
}

}  // namespace

void dispatch(std::span<const Route> routes, const ApiTokens& tokens, ApiCall call) {
  Exchange& exchange = call.exchange;
  std::vector<std::string_view> methods;
  for (const Route& route : routes) {
    auto names = match(route.path, exchange.path());
    if (!names) continue;
    methods.push_back(route.method);
    if (route.method != exchange.method()) continue;
    require_right(exchange, tokens, route.right);
    call.names = std::move(*names);
    route.handle(call);
    return;
  }
  if (methods.empty())
    throw HttpError(HttpStatus::not_found, "there is nothing at " + quote(exchange.path()));
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  exchange.set_header("Allow", allowed);
  throw HttpError(HttpStatus::method_not_allowed, "this path takes " + allowed);
}

}  // namespace sidekey
