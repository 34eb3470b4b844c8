#include "coordinator/log/etcd_client.h"

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

namespace json = boost::json;

// Checking a password is slow on purpose, and the member has just shown that it answers.
constexpr Millis login_timeout{5000};
const std::string refusal_subject = "etcd refuses";

// Goes by the text, since etcd gives other errors the same codes and changes them between releases.
bool is_about_credentials(const HttpLink::Answer& answer) {
  constexpr std::array<std::string_view, 6> phrases{
      "user name is empty", "invalid auth token",    "revision of auth store is old",
      "permission denied",  "authentication failed", "CommonName of client"};
  return (answer.status != 200 || answer.body.starts_with(R"({"error")")) &&
         std::ranges::any_of(phrases, [&](auto phrase) { return answer.body.contains(phrase); });
}

}  // namespace

EtcdClient::EtcdClient(EtcdAccess access, Millis timeout)
    : access_(std::move(access)), timeout_(timeout) {
  // All URLs are checked before a message can quote any. A comma in a password cuts its URL in two,
  // and the half without the `@` would give part of the password away.
  if (std::ranges::any_of(access_.urls, [](const std::string& url) { return url.contains('@'); }))
    fail(ErrorKind::usage,
         "an etcd URL must hold no user or password; give " SETTING("etcd-user") ", and " SETTING("etcd-password-file") " or "
         "SIDEKEY_ETCD_PASSWORD");
  for (const std::string& url : access_.urls) members_.emplace_back(url, access_);
}

json::object EtcdClient::parse(const HttpLink::Answer& answer) const {
  boost::system::error_code malformed;
  json::value parsed = json::parse(answer.body, malformed);
  // A streamed answer can fail inside HTTP 200.
  if (answer.status == 200 && parsed.is_object() && !parsed.get_object().contains("error"))
    return std::move(parsed.get_object());
  const std::string said = printable(answer.body.substr(0, 200));
  if (said.contains("database space exceeded"))
    fail(ErrorKind::full,
         "etcd is full; run `etcdctl compact` with its latest revision, `etcdctl defrag --cluster` "
         "and `etcdctl alarm disarm`, and start it with --auto-compaction-retention");
  // Credentials that have worked may do so again, once an operator has mended the account.
  if (is_about_credentials(answer))
    throw Error(
        has_worked_ ? ErrorKind::unavailable : ErrorKind::invalid,
        fmt::format("etcd refuses {}: {}; check the password, and that its role may read and "
                    "write under " SETTING("etcd-prefix"),
                    access_.user.empty() ? "a client without " SETTING("etcd-user")
                                         : "user " + quote(access_.user),
                    said),
        refusal_subject);
  if (said.starts_with("404 page not found"))
    fail(ErrorKind::unavailable,
         "it has no JSON gateway; an etcd with a config file needs `enable-grpc-gateway: true` "
         "there");
  fail(ErrorKind::unavailable, "HTTP {} {}", answer.status, said);
}

json::object EtcdClient::ask(HttpLink& member, const std::string& path, const std::string& body) {
  const HttpLink::Answer answer = member.post(path, body, session_token_, timeout_);
  if (access_.user.empty() || !is_about_credentials(answer)) return parse(answer);
  const json::object login{{"name", access_.user}, {"password", access_.password}};
  session_token_ =
      parse(member.post("/v3/auth/authenticate", json::serialize(login), {}, login_timeout))
          .at("token")
          .as_string();
  return parse(member.post(path, body, session_token_, timeout_));
}

json::object EtcdClient::post(const std::string& path, const json::object& request) {
  const std::string body = json::serialize(request);
  std::string problems;
  for (size_t tried = 0; tried < members_.size(); ++tried) {
    try {
      json::object answer = ask(members_[current_], path, body);
      has_worked_ = true;
      return answer;
    } catch (const Error& error) {
      // Another member is worth trying only if this one could not serve the request.
      if (error.kind() != ErrorKind::unavailable || error.subject() == refusal_subject) throw;
      problems += fmt::format("{}{}: {}", tried == 0 ? "" : "; ", members_[current_].address(),
                              error.what());
      current_ = (current_ + 1) % members_.size();
    }
  }
  fail(ErrorKind::unavailable, "etcd does not answer ({})", problems);
}

}  // namespace sidekey
