#include "cli/drill/loopback.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "shared/base/error.h"

namespace sidekey {
namespace {

[[noreturn]] void fail_call(std::string_view action) {
  refuse("cannot {} on 127.0.0.1: {}", action, std::generic_category().message(errno));
}

Socket new_socket() {
  Socket socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (socket.descriptor() < 0) fail_call("open a socket");
  return socket;
}

void turn_on(const Socket& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.descriptor(), level, option, &on, sizeof on);
}

sockaddr_in on_loopback(uint16_t port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(port),
          .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
}

}  // namespace

bool Socket::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

std::string Socket::receive() const {
  std::array<char, 16'384> bytes{};
  while (true) {
    const ssize_t got = ::recv(descriptor(), bytes.data(), bytes.size(), 0);
    if (got >= 0) return {bytes.data(), static_cast<size_t>(got)};
    if (errno != EINTR) return {};
  }
}

ReservedPort::ReservedPort() : socket_(new_socket()) {
  sockaddr_in address = on_loopback(0);
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket_.descriptor(), any, size) != 0 ||
      ::getsockname(socket_.descriptor(), any, &size) != 0)
    fail_call("find a free port");
  // Only now, or the system could have chosen a port that another has reserved.
  turn_on(socket_, SOL_SOCKET, SO_REUSEADDR);
  number_ = ntohs(address.sin_port);
}

std::string ReservedPort::address() const { return fmt::format("127.0.0.1:{}", number_); }

std::optional<Socket> ReservedPort::connect() const {
  Socket socket = new_socket();
  const sockaddr_in address = on_loopback(number_);
  if (::connect(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
      0)
    return std::nullopt;
  turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

const Socket& ReservedPort::listen() {
  if (::listen(socket_.descriptor(), SOMAXCONN) != 0) fail_call("listen");
  return socket_;
}

std::optional<Socket> ReservedPort::accept() const {
  Socket socket(::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket.descriptor() < 0) return std::nullopt;
  turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

}  // namespace sidekey
