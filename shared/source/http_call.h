// One HTTP request to a server other than S3. It goes through the AWS SDK's client, which has TLS
// and can sign it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace sidekey {

struct HttpCall {
  std::string url;
  // These follow the url's own path and query. None is escaped yet.
  std::vector<std::string> steps;
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;
  std::map<std::string, std::string> form;  // If it has any fields, the call is a POST.
};

struct HttpAnswer {
  int status = 0;
  std::string etag;
  std::string body;
};

// With no service, requests go unsigned. The others are as in S3Settings.
struct SigV4Settings {
  std::string service;
  std::string region;
  std::string profile;
};

// Thread-safe. It follows no redirect, so credentials go only where they were meant to.
class HttpCaller {
 public:
  explicit HttpCaller(const SigV4Settings& signing);
  ~HttpCaller();

  // Throws ErrorKind::unavailable if no answer comes.
  [[nodiscard]] HttpAnswer call(const HttpCall& call) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Decodes each %XX.
std::string url_decoded(const std::string& text);

}  // namespace sidekey
