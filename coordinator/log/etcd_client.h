#pragma once

#include <boost/json/object.hpp>
#include <string>
#include <vector>

#include "coordinator/log/http_link.h"

namespace sidekey {

// Calls etcd's JSON gateway, and logs in whenever etcd asks for that. Not thread-safe.
class EtcdClient {
 public:
  EtcdClient(EtcdAccess access, Millis timeout);

  // Tries each member once, starting with the last that answered, so a request may be carried out
  // twice. Throws ErrorKind::unavailable if none succeeds; or ErrorKind::invalid if etcd refuses
  // credentials that have never worked; or ErrorKind::full if it is past its quota.
  boost::json::object post(const std::string& path, const boost::json::object& request);

 private:
  boost::json::object ask(HttpLink& member, const std::string& path, const std::string& body);
  [[nodiscard]] boost::json::object parse(const HttpLink::Answer& answer) const;

  EtcdAccess access_;
  Millis timeout_;
  std::vector<HttpLink> members_;
  size_t current_ = 0;
  std::string session_token_;
  bool has_worked_ = false;
};

}  // namespace sidekey
