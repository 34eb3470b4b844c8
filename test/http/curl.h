// HTTP through curl, as a user would.
#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "test/support/cli.h"

namespace sidekey::test {

// Its path. Without it the test is skipped, or fails where the variable CI is set.
std::string needed_program(const std::string& name);

struct Answer {
  int curl_status = 0;
  int status = 0;  // 0 if no answer came.
  std::string headers;
  std::string body;

  [[nodiscard]] boost::json::value json() const;
  [[nodiscard]] std::vector<boost::json::value> rows() const;
};

Answer curl(const std::string& url, const Words& options = {});

// Waits for a server to say where it serves HTTP.
std::string http_url(Sidekey& server);
// Waits for /readyz to give this text.
void wait_for_readiness(const std::string& url, const std::string& text);

}  // namespace sidekey::test
