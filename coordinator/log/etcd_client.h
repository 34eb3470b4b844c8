#pragma once

#include <boost/json/object.hpp>
#include <memory>
#include <string>
#include <vector>

#include "shared/base/clock.h"

namespace sidekey {

// Calls etcd's JSON gateway over a kept-open connection. Not thread-safe.
class EtcdClient {
 public:
  // `urls` are http://HOST:PORT.
  EtcdClient(const std::vector<std::string>& urls, Millis timeout);
  ~EtcdClient();

  // Tries each member once, starting with the last that answered, so a request may be carried out
  // twice. Throws ErrorKind::unavailable if none succeeds.
  boost::json::object post(const std::string& path, const boost::json::object& request);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
