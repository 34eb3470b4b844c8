#include "shared/rpc/tcp.h"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <thread>

#include "shared/codec/bytes.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/rpc/address.h"
#include "shared/rpc/endpoint.h"

namespace sidekey {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::ip::tcp;

constexpr std::string_view frame_mark = "SDKY";
constexpr size_t frame_header_bytes = frame_mark.size() + sizeof(uint32_t);
constexpr size_t frame_bytes_max = 128 * mebibyte;
// A peer that has stopped reading must not make this process hoard its messages.
constexpr size_t backlog_bytes_max = 4 * frame_bytes_max;

class TcpConnection final : public Connection, public std::enable_shared_from_this<TcpConnection> {
 public:
  TcpConnection(tcp::socket socket, Endpoint& endpoint)
      : executor_(socket.get_executor()), socket_(std::move(socket)), endpoint_(endpoint) {}

  // Connects to `target` first, unless that is empty.
  PeerId start(HostAndPort target) {
    peer_ = endpoint_.attach(shared_from_this());
    spawn(receive(std::move(target)));
    return peer_;
  }

  void send(Message message) override {
    const std::string body = encode(message);
    std::string frame(frame_mark);
    append_fixed(frame, static_cast<uint32_t>(body.size()));
    frame += body;
    asio::post(executor_, [self = shared_from_this(), frame = std::move(frame)] mutable {
      self->backlog_bytes_ += frame.size();
      self->backlog_.push_back(std::move(frame));
      if (self->backlog_bytes_ > backlog_bytes_max) self->shut();
      self->start_writing();
    });
  }

  void close() override {
    asio::post(executor_, [self = shared_from_this()] { self->shut(); });
  }

 private:
  void spawn(awaitable<void> work) {
    asio::co_spawn(executor_, std::move(work),
                   [self = shared_from_this()](const std::exception_ptr& broken) {
                     if (broken) self->shut();
                   });
  }

  void shut() {
    shut_ = true;
    boost::system::error_code ignored;
    std::ignore = socket_.close(ignored);
    endpoint_.closed(peer_);
  }

  awaitable<void> receive(HostAndPort target) {
    if (!target.host.empty()) {
      tcp::resolver resolver(executor_);
      const auto found = co_await resolver.async_resolve(target.host, target.port);
      if (shut_) co_return;
      co_await asio::async_connect(socket_, found);
    }
    socket_.set_option(tcp::no_delay(true));
    socket_.set_option(asio::socket_base::keep_alive(true));
    connected_ = true;
    start_writing();
    while (true) {
      std::array<char, frame_header_bytes> header{};
      co_await asio::async_read(socket_, asio::buffer(header));
      ByteReader in({header.data(), header.size()});
      const bool marked = in.take(frame_mark.size()) == frame_mark;
      const size_t size = in.fixed<uint32_t>();
      if (!marked || size > frame_bytes_max) refuse("not a frame");
      // The buffer grows with what arrives, so a header alone reserves nothing.
      std::string body;
      co_await asio::async_read(socket_, asio::dynamic_buffer(body), asio::transfer_exactly(size));
      endpoint_.received(peer_, decode<Message>(body));
    }
  }

  void start_writing() {
    if (connected_ && !shut_ && !std::exchange(writing_, true)) spawn(write_backlog());
  }

  awaitable<void> write_backlog() {
    for (; !backlog_.empty(); backlog_.pop_front()) {
      co_await asio::async_write(socket_, asio::buffer(backlog_.front()));
      backlog_bytes_ -= backlog_.front().size();
    }
    writing_ = false;
  }

  asio::any_io_executor executor_;
  tcp::socket socket_;
  Endpoint& endpoint_;
  PeerId peer_ = 0;
  std::deque<std::string> backlog_;
  size_t backlog_bytes_ = 0;
  bool connected_ = false;
  bool writing_ = false;
  bool shut_ = false;
};

awaitable<void> accept_all(tcp::acceptor acceptor, Endpoint* endpoint) {
  asio::steady_timer pause(acceptor.get_executor());
  while (true) {
    tcp::socket socket(acceptor.get_executor());
    const auto [error] = co_await acceptor.async_accept(socket, asio::as_tuple);
    if (error) {
      // Most likely out of file handles, which a closing connection will cure.
      pause.expires_after(Millis(tick_interval_ms));
      co_await pause.async_wait();
    } else {
      std::make_shared<TcpConnection>(std::move(socket), *endpoint)->start({});
    }
  }
}

}  // namespace

struct TcpTransport::Parts {
  explicit Parts(Endpoint& owner) : endpoint(owner) {}

  Endpoint& endpoint;
  asio::io_context io;
  asio::executor_work_guard<asio::io_context::executor_type> busy{io.get_executor()};
  std::thread thread{[this] { io.run(); }};
};

TcpTransport::TcpTransport(Endpoint& endpoint) : parts_(std::make_unique<Parts>(endpoint)) {}

TcpTransport::~TcpTransport() { stop(); }

void TcpTransport::stop() {
  parts_->io.stop();
  if (parts_->thread.joinable()) parts_->thread.join();
}

std::string TcpTransport::listen(const std::string& address) {
  const auto [host, port] = split_address(address);
  try {
    tcp::acceptor acceptor(parts_->io, *tcp::resolver(parts_->io).resolve(host, port).begin());
    const uint16_t bound_port = acceptor.local_endpoint().port();
    asio::co_spawn(parts_->io, accept_all(std::move(acceptor), &parts_->endpoint), asio::detached);
    return fmt::format("{}:{}", address.substr(0, address.rfind(':')), bound_port);
  } catch (const boost::system::system_error& error) {
    refuse("cannot listen on {}: {}", address, error.code().message());
  }
}

PeerId TcpTransport::connect(const std::string& address) {
  HostAndPort target = split_address(address);
  return std::make_shared<TcpConnection>(tcp::socket(parts_->io), parts_->endpoint)
      ->start(std::move(target));
}

}  // namespace sidekey
