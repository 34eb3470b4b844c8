// For server.cpp alone: Asio and Beast are slow to compile.
#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>
#include <string>

#include "server/http/exchange.h"
#include "server/http/json_output.h"
#include "server/http/timed_stream.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {

// An Exchange on a connection. A connection that fails throws boost::system::system_error.
class WireExchange final : public Exchange {
 public:
  // `input` has what was read beyond the request before.
  WireExchange(TimedStream& stream, boost::beast::flat_buffer& input)
      : stream_(stream), input_(input) {
    parser_.header_limit(header_bytes_max);
    parser_.body_limit(std::numeric_limits<uint64_t>::max());
  }

  void read_header() {
    while (!parser_.is_header_done()) parse_more();
  }

  [[nodiscard]] std::string_view method() const override {
    return is_head() ? "GET" : std::string_view(parser_.get().method_string());
  }

  [[nodiscard]] std::string_view path() const override {
    const std::string_view target = parser_.get().target();
    return target.substr(0, target.find('?'));
  }

  [[nodiscard]] std::string_view header(std::string_view name) const override {
    return parser_.get()[name];
  }

  std::string body(size_t bytes_max) override {
    const auto require_within = [&](uint64_t bytes) {
      if (bytes > bytes_max)
        throw HttpError(HttpStatus::content_too_large,
                        "the body of this request is at most " + format_bytes(bytes_max));
    };
    require_within(parser_.content_length().value_or(0));
    stream_.allow(transfer_time_max);
    if (equal_ignoring_case(header("Expect"), "100-continue"))
      stream_.write("HTTP/1.1 100 Continue\r\n\r\n");
    while (!parser_.is_done()) {
      parse_more();
      require_within(parser_.get().body().size());
    }
    return std::move(parser_.get().body());
  }

  [[nodiscard]] bool abandoned() override { return stream_.ended(); }

  void set_header(std::string_view name, std::string_view value) override {
    invariant(!value.contains('\r') && !value.contains('\n'), "a header is one line");
    headers_ += fmt::format("{}: {}\r\n", name, value);
  }

  void respond(HttpStatus status, std::string_view type, std::string_view body) override {
    if (streaming_) {
      send(chunk(body) + "0\r\n\r\n");
    } else {
      if (status != HttpStatus::no_content)
        set_header("Content-Length", std::to_string(body.size()));
      send(head(status, type).append(is_head() ? "" : body));
    }
    complete_ = true;
  }

  void stream(std::string_view type, std::string_view part) override {
    if (!streaming_) {
      // Without chunks, an answer that was cut short would look whole.
      if (parser_.get().version() < 11)
        throw HttpError(HttpStatus::version_not_supported, "an answer this long needs HTTP/1.1");
      set_header("Transfer-Encoding", "chunked");
      send(head(HttpStatus::ok, type));
      streaming_ = true;
    }
    send(chunk(part));
  }

  void respond_with_error(HttpStatus status, std::string_view message) {
    if (streaming_)
      send(chunk(fmt::format("error: {}\n", printable(message))));
    else
      respond(status, json_type, json_line({{"error", json_text(message)}}));
  }

  [[nodiscard]] bool leaves_connection_usable() const { return complete_ && keeps_alive(); }

 private:
  static constexpr size_t header_bytes_max = 16 * kibibyte;
  static constexpr size_t read_bytes = 64 * kibibyte;
  static constexpr Millis transfer_time_max{60'000};

  static std::string chunk(std::string_view bytes) {
    return bytes.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
  }

  [[nodiscard]] bool is_head() const {
    return parser_.get().method() == boost::beast::http::verb::head;
  }
  [[nodiscard]] bool keeps_alive() const {
    return parser_.is_done() && parser_.keep_alive() && parser_.get().version() >= 11;
  }

  void parse_more() {
    namespace http = boost::beast::http;
    boost::system::error_code error = http::error::need_more;
    if (input_.size() > 0) input_.consume(parser_.put(input_.data(), error));
    if (!error) return;
    // Beast limits the request's header, but not the lines between its chunks.
    if (error == http::error::header_limit || input_.size() > header_bytes_max + read_bytes)
      throw HttpError(HttpStatus::headers_too_large,
                      "a request's headers are at most " + format_bytes(header_bytes_max));
    if (error != http::error::need_more)
      throw HttpError(HttpStatus::bad_request, "this is not HTTP: " + error.message());
    input_.commit(stream_.read_some(input_.prepare(read_bytes), error));
    if (error) throw boost::system::system_error(error);
  }

  [[nodiscard]] std::string head(HttpStatus status, std::string_view type) const {
    const auto code = static_cast<unsigned>(status);
    const std::string_view reason =
        boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(code));
    return fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nCache-Control: no-store\r\n"
        "X-Content-Type-Options: nosniff\r\n{}{}\r\n",
        code, reason, type, headers_, keeps_alive() ? "" : "Connection: close\r\n");
  }

  void send(std::string_view bytes) {
    stream_.allow(transfer_time_max);
    stream_.write(bytes);
  }

  TimedStream& stream_;
  boost::beast::flat_buffer& input_;
  boost::beast::http::request_parser<boost::beast::http::string_body> parser_;
  std::string headers_;
  bool streaming_ = false;
  bool complete_ = false;
};

}  // namespace sidekey
