#pragma once

#include <memory>
#include <string>

#include "shared/base/clock.h"
#include "shared/rpc/network.h"

namespace sidekey {

class Endpoint;

// An Endpoint's TCP connections. A frame is a 4-byte mark, a 4-byte size and a Cap'n Proto Message;
// a connection that sends anything else is closed.
//
// It has no thread: waking one costs more than a lookup does. The actor's thread serves the sockets
// while it waits, and whoever sends a message writes it.
class TcpTransport {
 public:
  explicit TcpTransport(Endpoint& endpoint);
  ~TcpTransport();

  std::string listen(const std::string& address);
  PeerId connect(const std::string& address);
  // Serves the sockets until something has happened or the time is up.
  void serve(Millis patience);
  // Ends serve(), from any other thread.
  void interrupt();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
