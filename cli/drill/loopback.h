// Blocking TCP on 127.0.0.1.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "shared/base/descriptor.h"

namespace sidekey {

class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  // False if the connection broke first.
  [[nodiscard]] bool send(std::string_view bytes) const;
  // Waits for some bytes. Empty once the connection has ended.
  [[nodiscard]] std::string receive() const;

 private:
  Descriptor descriptor_;
};

// A free port, which stays bound so that the system gives it to nobody else. A server that sets
// SO_REUSEADDR can still listen on it, and so finds it free again after a restart.
class ReservedPort {
 public:
  ReservedPort();

  [[nodiscard]] std::string address() const;
  [[nodiscard]] std::string url() const { return "http://" + address(); }
  // Nothing unless a server listens.
  [[nodiscard]] std::optional<Socket> connect() const;

  // Makes this process the server.
  const Socket& listen();
  [[nodiscard]] std::optional<Socket> accept() const;

 private:
  Socket socket_;
  uint16_t number_ = 0;
};

}  // namespace sidekey
