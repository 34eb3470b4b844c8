#include "test/support/s3_proxy.h"

#include <fmt/format.h>
#include <poll.h>

#include "shared/model/schema.h"

namespace sidekey::test {
namespace {

constexpr int look_interval_ms = 50;

// Takes a whole request off the front of `received`, if there is one.
std::optional<S3Request> take_request(std::string& received) {
  const size_t blank_line = received.find("\r\n\r\n");
  if (blank_line == std::string::npos) return std::nullopt;
  S3Request request{.head = received.substr(0, blank_line + 4)};
  const size_t body_bytes = std::stoul("0" + request.header("content-length"));
  if (received.size() < request.head.size() + body_bytes) return std::nullopt;
  request.body = received.substr(request.head.size(), body_bytes);
  received.erase(0, request.head.size() + body_bytes);
  return request;
}

}  // namespace

std::string S3Request::header(const std::string& name) const {
  const size_t found = folded(head).find("\r\n" + name + ": ");
  if (found == std::string::npos) return "";
  const size_t start = found + name.size() + 4;
  return head.substr(start, head.find('\r', start) - start);
}

S3Proxy::S3Proxy(const S3Server& server, Rule rule)
    : server_(server),
      rule_(std::move(rule)),
      thread_([this](const std::stop_token& stop) { accept_clients(stop); }) {}

std::vector<S3Request> S3Proxy::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

std::optional<std::string> S3Proxy::judge(const S3Request& request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back({.head = request.head});
  return rule_ ? rule_(request) : std::nullopt;
}

void S3Proxy::accept_clients(const std::stop_token& stop) {
  std::vector<std::jthread> connections;
  while (!stop.stop_requested()) {
    pollfd waiting{.fd = listener_.descriptor(), .events = POLLIN};
    if (::poll(&waiting, 1, look_interval_ms) <= 0) continue;
    if (auto client = port_.accept())
      connections.emplace_back([this, stop, own = std::move(*client)] { serve(own, stop); });
  }
}

void S3Proxy::serve(const Socket& client, const std::stop_token& stop) {
  const auto server = server_.port().connect();
  if (!server) return;
  std::string received;
  while (!stop.stop_requested()) {
    std::array ends{pollfd{.fd = client.descriptor(), .events = POLLIN},
                    pollfd{.fd = server->descriptor(), .events = POLLIN}};
    if (::poll(ends.data(), ends.size(), look_interval_ms) <= 0) continue;
    const bool is_answer = ends[1].revents != 0;
    const std::string bytes = is_answer ? server->receive() : client.receive();
    if (bytes.empty() || (is_answer && !client.send(bytes))) return;
    if (!is_answer) received += bytes;
    if (const auto request = take_request(received)) {
      auto own = judge(*request);
      if (own && request->head.starts_with("HEAD")) own->erase(own->find("\r\n\r\n") + 4);
      if (!(own ? client.send(*own) : server->send(request->head + request->body))) return;
    }
  }
}

std::string http_answer(int status, const std::string& body, const std::string& headers) {
  return fmt::format("HTTP/1.1 {} Answer\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                     body.size(), body);
}

std::string s3_error(int status, const std::string& code) {
  return http_answer(status,
                     fmt::format("<Error><Code>{0}</Code><Message>{0}</Message></Error>", code));
}

}  // namespace sidekey::test
