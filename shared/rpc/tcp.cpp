#include "shared/rpc/tcp.h"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <mutex>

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
constexpr size_t read_bytes_min = 4 * kibibyte;
constexpr size_t read_bytes_max = 256 * kibibyte;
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
    const std::scoped_lock lock(mutex_);
    if (shut_) return;
    if (connected_ && backlog_.empty()) {
      // An error here is met again, and dealt with, by write_backlog.
      const ssize_t sent =
          ::send(descriptor_, frame.data(), frame.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      frame.erase(0, std::max<ssize_t>(sent, 0));
      if (frame.empty()) return;
    }
    backlog_bytes_ += frame.size();
    backlog_.push_back(std::move(frame));
    if (backlog_bytes_ > backlog_bytes_max)
      close();
    else if (connected_ && backlog_.size() == 1)
      asio::post(executor_, [self = shared_from_this()] { self->spawn(self->write_backlog()); });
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
    {
      const std::scoped_lock lock(mutex_);
      shut_ = true;
    }
    boost::system::error_code ignored;
    std::ignore = socket_.close(ignored);
    endpoint_.closed(peer_);
  }

  void start_writing() {
    const std::scoped_lock lock(mutex_);
    connected_ = true;
    descriptor_ = socket_.native_handle();
    if (!backlog_.empty())
      asio::post(executor_, [self = shared_from_this()] { self->spawn(self->write_backlog()); });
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
    start_writing();
    std::string bytes;
    while (true) {
      // The buffer grows with what arrives, so a header alone reserves nothing.
      const size_t held = bytes.size();
      bytes.resize(held + std::clamp(held, read_bytes_min, read_bytes_max));
      bytes.resize(held + co_await socket_.async_read_some(asio::buffer(bytes) + held));
      bytes.erase(0, take_frames(bytes));
      if (bytes.empty() && bytes.capacity() > read_bytes_max) std::string().swap(bytes);
    }
  }

  // Returns how many bytes the whole frames took.
  size_t take_frames(std::string_view bytes) {
    size_t taken = 0;
    while (bytes.size() - taken >= frame_header_bytes) {
      ByteReader in(bytes.substr(taken));
      const bool marked = in.take(frame_mark.size()) == frame_mark;
      const size_t size = in.fixed<uint32_t>();
      if (!marked || size > frame_bytes_max) refuse("not a frame");
      if (in.rest().size() < size) break;
      endpoint_.received(peer_, decode<Message>(in.take(size)));
      taken += frame_header_bytes + size;
    }
    return taken;
  }

  // Runs while the backlog is not empty, during which senders only add to it.
  awaitable<void> write_backlog() {
    for (const std::string* frame = next_frame(nullptr); frame != nullptr;
         frame = next_frame(frame))
      co_await asio::async_write(socket_, asio::buffer(*frame));
  }

  const std::string* next_frame(const std::string* written) {
    const std::scoped_lock lock(mutex_);
    if (written != nullptr) {
      backlog_bytes_ -= written->size();
      backlog_.pop_front();
    }
    return backlog_.empty() ? nullptr : &backlog_.front();
  }

  asio::any_io_executor executor_;
  tcp::socket socket_;
  Endpoint& endpoint_;
  PeerId peer_ = 0;

  std::mutex mutex_;  // For what follows.
  int descriptor_ = -1;
  std::deque<std::string> backlog_;
  size_t backlog_bytes_ = 0;
  bool connected_ = false;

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
};

TcpTransport::TcpTransport(Endpoint& endpoint) : parts_(std::make_unique<Parts>(endpoint)) {}

TcpTransport::~TcpTransport() = default;

void TcpTransport::serve(Millis patience) {
  if (patience > Millis(0)) parts_->io.run_one_for(patience);
  // A peer that never stops sending must not keep the actor from its turn.
  constexpr int handlers_max = 4096;
  for (int handled = 0; handled < handlers_max && parts_->io.poll_one() > 0;) ++handled;
}

void TcpTransport::interrupt() {
  asio::post(parts_->io, [] {});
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
