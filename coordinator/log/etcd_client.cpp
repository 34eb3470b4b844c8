#include "coordinator/log/etcd_client.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/rpc/address.h"

namespace sidekey {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
namespace json = boost::json;

struct BrokenConnection : std::runtime_error {
  using std::runtime_error::runtime_error;
};

HostAndPort parse_url(std::string url) {
  constexpr std::string_view scheme = "http://";
  if (url.starts_with(scheme)) url.erase(0, scheme.size());
  if (url.contains("://"))
    fail(ErrorKind::usage, "an etcd URL is http://HOST:PORT, and {} is not", quote(url));
  if (url.ends_with('/')) url.pop_back();
  return split_address(url);
}

}  // namespace

struct EtcdClient::Parts {
  // Only asynchronous calls obey the stream's deadline.
  template <class Start>
  void await(Start start) {
    beast::error_code outcome;
    start([&](beast::error_code error, const auto& /*result*/) { outcome = error; });
    io.restart();
    io.run();
    if (outcome == beast::error::timeout) fail(ErrorKind::unavailable, "no answer in time");
    if (outcome) throw BrokenConnection(outcome.message());
  }

  // A connection that was kept open may have ended long ago, which says nothing of the member now.
  json::object ask_current_member(const std::string& path, const std::string& body) {
    const bool reused = stream.socket().is_open();
    try {
      return exchange(path, body);
    } catch (const BrokenConnection&) {
      if (!reused) throw;
    }
    stream.close();
    return exchange(path, body);
  }

  json::object exchange(const std::string& path, const std::string& body) {
    const auto& [host, port] = members[current];
    stream.expires_after(timeout);
    if (!stream.socket().is_open()) {
      const auto addresses = boost::asio::ip::tcp::resolver(io).resolve(host, port);
      await([&](auto done) { stream.async_connect(addresses, done); });
      stream.socket().set_option(boost::asio::ip::tcp::no_delay(true));
    }
    http::request<http::string_body> request(http::verb::post, path, 11, body);
    request.set(http::field::host,
                fmt::format(fmt::runtime(host.contains(':') ? "[{}]:{}" : "{}:{}"), host, port));
    request.prepare_payload();
    await([&](auto done) { http::async_write(stream, request, done); });
    beast::flat_buffer buffer;
    http::response<http::string_body> response;
    await([&](auto done) { http::async_read(stream, buffer, response, done); });

    beast::error_code malformed;
    json::value answer = json::parse(response.body(), malformed);
    // A streamed answer can fail inside HTTP 200.
    if (response.result() != http::status::ok || !answer.is_object() ||
        answer.get_object().contains("error"))
      fail(ErrorKind::unavailable, "HTTP {} {}", response.result_int(),
           printable(response.body().substr(0, 200)));
    return std::move(answer.get_object());
  }

  std::vector<HostAndPort> members;
  Millis timeout{};
  size_t current = 0;
  boost::asio::io_context io;
  beast::tcp_stream stream{io};
};

EtcdClient::EtcdClient(const std::vector<std::string>& urls, Millis timeout)
    : parts_(std::make_unique<Parts>()) {
  for (const std::string& url : urls) parts_->members.push_back(parse_url(url));
  parts_->timeout = timeout;
}

EtcdClient::~EtcdClient() = default;

json::object EtcdClient::post(const std::string& path, const json::object& request) {
  const std::string body = json::serialize(request);
  std::string problems;
  for (size_t tried = 0; tried < parts_->members.size(); ++tried) {
    try {
      return parts_->ask_current_member(path, body);
    } catch (const std::runtime_error& error) {
      const auto& [host, port] = parts_->members[parts_->current];
      problems += fmt::format("{}{}:{}: {}", tried == 0 ? "" : "; ", host, port, error.what());
      parts_->stream.close();
      parts_->current = (parts_->current + 1) % parts_->members.size();
    }
  }
  fail(ErrorKind::unavailable, "etcd does not answer ({})", problems);
}

}  // namespace sidekey
