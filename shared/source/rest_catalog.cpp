#include "shared/source/rest_catalog.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <fstream>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"

namespace sidekey {
namespace {

constexpr int status_ok = 200;
constexpr int status_not_modified = 304;
// No ETag starts so, since an ETag is in quotes.
constexpr std::string_view own_tag_start = "checksum ";

bool is_unauthorised(int status) { return status == 401 || status == 403 || status == 419; }

// Empty unless the JSON has a string there.
std::string text_at(std::string_view json, std::string_view pointer) {
  boost::system::error_code error;
  const boost::json::value parsed = boost::json::parse(json, error);
  const boost::json::value* found = parsed.find_pointer(pointer, error);
  return found != nullptr && found->is_string() ? std::string(found->get_string()) : "";
}

std::string read_secret(const std::string& path) {
  std::string secret;
  if (!(std::ifstream(path) >> secret)) refuse("cannot read a secret from {}", quote(path));
  return secret;
}

}  // namespace

CatalogAddress CatalogAddress::parse(std::string_view url) {
  constexpr std::string_view parameter = "?warehouse=";
  std::string_view base = url.substr(0, url.find('?'));
  const std::string_view query = url.substr(base.size());
  // The address is stored and shown, so it is no place for a password.
  if (base.contains('@'))
    refuse("a catalog's address takes no user or password; put those in a [catalog.NAME] section");
  if ((!base.starts_with("http://") && !base.starts_with("https://")) ||
      (!query.empty() && (!query.starts_with(parameter) || query.contains('&'))))
    refuse("a catalog's address is http(s)://HOST[:PORT][/PATH][?warehouse=NAME], and not {}",
           quote(url));
  while (base.ends_with('/')) base.remove_suffix(1);
  return {
      .base = std::string(base),
      .warehouse = query.empty() ? "" : url_decoded(std::string(query.substr(parameter.size())))};
}

RestCatalog::RestCatalog(CatalogAddress address, CatalogSection access)
    : address_(std::move(address)), access_(std::move(access)), caller_(access_.signing) {}

void RestCatalog::fail_with(const HttpAnswer& answer, std::string_view wanted) const {
  std::string reason = text_at(answer.body, "/error/message");
  if (reason.empty()) reason = text_at(answer.body, "/error_description");
  const bool may_pass = answer.status >= 500 || answer.status == 429;
  fail(may_pass ? ErrorKind::unavailable : ErrorKind::invalid,
       "the catalog {} did not give {}: HTTP {}{}{}", printable(address_.base), wanted,
       answer.status, reason.empty() ? "" : ", " + quote(reason),
       is_unauthorised(answer.status) ? "; check its [catalog.NAME] section in the config file"
                                      : "");
}

std::string RestCatalog::bearer_token(bool renew) {
  if (!access_.token_file.empty()) return read_secret(access_.token_file);
  if (access_.client_id.empty()) return {};
  const std::scoped_lock lock(mutex_);
  if (!renew && !issued_token_.empty()) return issued_token_;
  const HttpAnswer answer = caller_.call(
      {.url = access_.token_url.empty() ? address_.base + "/v1/oauth/tokens" : access_.token_url,
       .form = {{"grant_type", "client_credentials"},
                {"client_id", access_.client_id},
                {"client_secret", read_secret(access_.client_secret_file)},
                {"scope", access_.scope}}});
  std::string token = text_at(answer.body, "/access_token");
  // A line break in a token would start a header of its own.
  if (answer.status != status_ok || token.empty() || printable(token) != token)
    fail_with(answer, "a token");
  return issued_token_ = std::move(token);
}

// An issued token is used until the catalog turns it down.
HttpAnswer RestCatalog::get(HttpCall call) {
  call.url = address_.base;
  for (bool renew = false;; renew = true) {
    if (const std::string token = bearer_token(renew); !token.empty())
      call.headers["Authorization"] = "Bearer " + token;
    HttpAnswer answer = caller_.call(call);
    if (renew || access_.client_id.empty() || !is_unauthorised(answer.status)) return answer;
  }
}

// The catalog's settings may also name another address. That is not followed, since the credentials
// were given for this one.
std::vector<std::string> RestCatalog::prefix() {
  if (const std::scoped_lock lock(mutex_); prefix_) return *prefix_;
  HttpCall call{.steps = {"v1", "config"}};
  if (!address_.warehouse.empty()) call.query["warehouse"] = address_.warehouse;
  const HttpAnswer answer = get(std::move(call));
  if (answer.status != status_ok) fail_with(answer, "its settings");
  std::string path = text_at(answer.body, "/overrides/prefix");
  if (path.empty()) path = access_.prefix;
  if (path.empty()) path = text_at(answer.body, "/defaults/prefix");
  std::vector<std::string> steps{"v1"};
  for (const auto step : std::views::split(path, '/'))
    if (!step.empty()) steps.push_back(url_decoded(std::string(std::string_view(step))));
  const std::scoped_lock lock(mutex_);
  return prefix_.emplace(std::move(steps));
}

std::optional<CatalogTable> RestCatalog::load_table(std::string_view name,
                                                    const std::string& known_tag) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot == 0 || dot + 1 == name.size() || name.contains('/'))
    refuse("a table in a catalog is named NAMESPACE.TABLE, and not {}", quote(name));
  std::string levels(name.substr(0, dot));
  std::ranges::replace(levels, '.', '\x1F');
  HttpCall call{.steps = prefix()};
  call.steps.insert(call.steps.end(),
                    {"namespaces", levels, "tables", std::string(name.substr(dot + 1))});
  if (!known_tag.empty() && !known_tag.starts_with(own_tag_start))
    call.headers["If-None-Match"] = known_tag;

  HttpAnswer answer = get(std::move(call));
  if (answer.status == status_not_modified && !known_tag.empty()) return std::nullopt;
  if (answer.status != status_ok) fail_with(answer, "the table " + quote(name));
  std::string tag =
      answer.etag.empty() ? fmt::format("{}{}", own_tag_start, checksum(answer.body)) : answer.etag;
  if (tag == known_tag) return std::nullopt;
  return CatalogTable{.tag = std::move(tag), .json = std::move(answer.body)};
}

}  // namespace sidekey
