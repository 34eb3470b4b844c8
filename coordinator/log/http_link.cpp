#include "coordinator/log/http_link.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/rpc/address.h"
#include "shared/rpc/name_lookup.h"

namespace sidekey {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace ssl = asio::ssl;

struct BrokenConnection : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string address_in(const std::string& url) {
  std::string address = url;
  for (const std::string_view scheme : {"http://", "https://"})
    if (url.starts_with(scheme)) address.erase(0, scheme.size());
  if (address.contains("://"))
    fail(ErrorKind::usage, "an etcd URL is http://HOST:PORT or https://HOST:PORT, and {} is not",
         quote(url));
  if (address.ends_with('/')) address.pop_back();
  return address;
}

ssl::context tls_context(const EtcdAccess& access) {
  ssl::context context(ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_verify_mode(ssl::verify_peer);
  // Else OpenSSL would ask the terminal for a key's passphrase.
  context.set_password_callback([](size_t /*size*/, auto /*purpose*/) { return std::string(); });
  const std::string* file = &access.authority_file;
  try {
    if (file->empty())
      context.set_default_verify_paths();
    else
      context.load_verify_file(*file);
    if (access.certificate_file.empty()) return context;
    context.use_certificate_chain_file(*(file = &access.certificate_file));
    context.use_private_key_file(*(file = &access.key_file), ssl::context::pem);
    return context;
  } catch (const boost::system::system_error& error) {
    refuse("cannot use {} for etcd: {}", printable(*file), error.code().message());
  }
}

}  // namespace

struct HttpLink::Parts {
  // Only asynchronous calls obey the stream's deadline.
  template <class Start>
  void await(Start start) {
    beast::error_code outcome;
    start([&](beast::error_code error, const auto&... /*result*/) { outcome = error; });
    io.restart();
    io.run();
    if (!outcome) return;
    stream.close();
    if (outcome == beast::error::timeout) fail(ErrorKind::unavailable, "no answer in time");
    throw BrokenConnection(outcome.message());
  }

  std::vector<asio::ip::tcp::endpoint> resolve(Millis timeout) {
    if (!lookup.valid()) lookup = look_up(target.host);
    if (lookup.wait_for(timeout) != std::future_status::ready)
      fail(ErrorKind::unavailable, "its name was not found in time");
    std::vector<asio::ip::tcp::endpoint> found;
    for (const std::string& each : lookup.get())
      found.emplace_back(asio::ip::make_address(each), std::stoi(target.port));
    if (found.empty()) fail(ErrorKind::unavailable, "no such host");
    return found;
  }

  void connect(Millis timeout) {
    const auto found = resolve(timeout);
    stream.expires_after(timeout);
    await([&](auto done) { stream.async_connect(found, done); });
    beast::error_code met_again;
    std::ignore = stream.socket().set_option(asio::ip::tcp::no_delay(true), met_again);
    if (!context) return;
    secured.emplace(stream, *context);
    secured->set_verify_callback(ssl::host_name_verification(target.host));
    SSL_set_tlsext_host_name(secured->native_handle(), target.host.c_str());
    await([&](auto done) { secured->async_handshake(ssl::stream_base::client, done); });
  }

  template <class Stream>
  Answer exchange_over(Stream& link, const http::request<http::string_body>& request) {
    await([&](auto done) { http::async_write(link, request, done); });
    beast::flat_buffer buffer;
    http::response<http::string_body> response;
    await([&](auto done) { http::async_read(link, buffer, response, done); });
    return {.status = response.result_int(), .body = std::move(response.body())};
  }

  Answer exchange(const http::request<http::string_body>& request, Millis timeout) {
    if (stream.socket().is_open())
      stream.expires_after(timeout);
    else
      connect(timeout);
    return secured ? exchange_over(*secured, request) : exchange_over(stream, request);
  }

  std::string address;
  HostAndPort target;
  // A lookup that outlasts one try is kept for the next.
  std::future<std::vector<std::string>> lookup;
  std::optional<ssl::context> context;
  asio::io_context io;
  beast::tcp_stream stream{io};
  std::optional<ssl::stream<beast::tcp_stream&>> secured;
};

HttpLink::HttpLink(const std::string& url, const EtcdAccess& access)
    : parts_(std::make_unique<Parts>()) {
  parts_->address = address_in(url);
  parts_->target = split_address(parts_->address);
  if (url.starts_with("https://"))
    parts_->context = tls_context(access);
  else if (!access.authority_file.empty() || !access.certificate_file.empty())
    fail(ErrorKind::usage,
         SETTING("etcd-ca") " and " SETTING("etcd-cert") " need https://, and {} lacks it",
         quote(url));
}

HttpLink::HttpLink(HttpLink&&) noexcept = default;

HttpLink::~HttpLink() = default;

const std::string& HttpLink::address() const { return parts_->address; }

HttpLink::Answer HttpLink::post(const std::string& path, const std::string& body,
                                const std::string& authorization, Millis timeout) {
  http::request<http::string_body> request(http::verb::post, path, 11, body);
  request.set(http::field::host, parts_->address);
  if (!authorization.empty()) request.set(http::field::authorization, authorization);
  request.prepare_payload();
  while (true) {
    // The member may have closed a kept connection long ago, so only a new one shows it to be down.
    const bool reused = parts_->stream.socket().is_open();
    try {
      return parts_->exchange(request, timeout);
    } catch (const BrokenConnection& broken) {
      if (!reused) fail(ErrorKind::unavailable, "{}", broken.what());
    }
  }
}

}  // namespace sidekey
