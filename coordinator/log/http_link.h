#pragma once

#include <memory>
#include <string>

#include "coordinator/log/etcd_access.h"
#include "shared/base/clock.h"

namespace sidekey {

// A kept-open HTTP or HTTPS connection to one member of etcd. Not thread-safe.
class HttpLink {
 public:
  // Refuses a URL or a certificate that cannot be used.
  HttpLink(const std::string& url, const EtcdAccess& access);
  HttpLink(HttpLink&&) noexcept;
  ~HttpLink();

  struct Answer {
    unsigned status = 0;
    std::string body;
  };
  // Throws ErrorKind::unavailable if no answer comes.
  Answer post(const std::string& path, const std::string& body, const std::string& authorization,
              Millis timeout);

  // HOST:PORT.
  [[nodiscard]] const std::string& address() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
