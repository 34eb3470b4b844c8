#pragma once

#include <memory>
#include <string>

#include "shared/rpc/network.h"

namespace sidekey {

class Endpoint;

// An Endpoint's TCP connections, served by one thread. A frame is a 4-byte mark, a 4-byte size
// and a Cap'n Proto Message; a connection that sends anything else is closed.
class TcpTransport {
 public:
  explicit TcpTransport(Endpoint& endpoint);
  ~TcpTransport();

  std::string listen(const std::string& address);
  PeerId connect(const std::string& address);
  // Afterwards it calls the endpoint no more.
  void stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
