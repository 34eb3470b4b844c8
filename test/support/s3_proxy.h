#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "test/support/s3_server.h"

namespace sidekey::test {

struct S3Request {
  std::string head;  // The first line and the headers.
  std::string body;

  // Takes a name in small letters. Empty if it has no such header.
  [[nodiscard]] std::string header(const std::string& name) const;
};

// Stands before an S3 server, to see its requests and to answer some as other servers would.
class S3Proxy {
 public:
  // Gives a whole HTTP answer, or nothing to pass the request on. Calls do not overlap.
  using Rule = std::function<std::optional<std::string>(const S3Request&)>;

  S3Proxy(const S3Server& server, Rule rule);

  [[nodiscard]] std::string url() const { return port_.url(); }
  [[nodiscard]] std::vector<S3Request> requests() const;

 private:
  void accept_clients(const std::stop_token& stop);
  void serve(const Socket& client, const std::stop_token& stop);
  std::optional<std::string> judge(const S3Request& request);

  const S3Server& server_;
  Rule rule_;
  mutable std::mutex mutex_;
  std::vector<S3Request> requests_;
  ReservedPort port_;
  const Socket& listener_ = port_.listen();
  std::jthread thread_;
};

// `headers` are whole lines.
std::string http_answer(int status, const std::string& body, const std::string& headers = "");
std::string s3_error(int status, const std::string& code);

}  // namespace sidekey::test
