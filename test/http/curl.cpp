#include "test/http/curl.h"

#include <re2/re2.h>

#include <boost/json/parse.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include "cli/drill/waiting.h"
#include "shared/base/error.h"
#include "test/support/sandbox.h"

namespace sidekey::test {

std::string needed_program(const std::string& name) {
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders == nullptr ? "" : folders, ':'))
    if (const auto path = std::filesystem::path(folder) / name; std::filesystem::exists(path))
      return path;
  if (std::getenv("CI") != nullptr) FAIL(name << " is not on PATH");
  SKIP(name << " is not on PATH");
  return {};
}

boost::json::value Answer::json() const {
  INFO(status << " " << body);
  REQUIRE(body.starts_with('{') != body.starts_with('['));
  return boost::json::parse(body);
}

std::vector<boost::json::value> Answer::rows() const {
  INFO(body);
  REQUIRE(status == 200);
  REQUIRE(curl_status == 0);
  return Outcome{.out = body}.rows();
}

Answer curl(const std::string& url, const Words& options) {
  const TemporaryDirectory directory;
  const std::string headers = write_file(directory / "headers", "");
  const std::string body = write_file(directory / "body", "");
  const Outcome outcome = run_program(
      Words{needed_program("curl"), "--disable", "--silent", "--noproxy", "*", "--max-time", "120",
            "--dump-header", headers, "--output", body, "--write-out", "%{http_code}", url} +
      options);
  return {.curl_status = outcome.status,
          .status = std::stoi(outcome.out),
          .headers = read_file(headers),
          .body = read_file(body)};
}

std::string http_url(Sidekey& server) {
  std::string url;
  wait_for("a server to serve HTTP", [&] {
    if (server.process().poll()) refuse("the server ended: {}", server.err_so_far());
    return RE2::PartialMatch(server.err_so_far(), R"(serving HTTP at ([^"\s]+)["\n])", &url);
  });
  return url;
}

void wait_for_readiness(const std::string& url, const std::string& text) {
  wait_for(url + " to be " + text, [&] { return curl(url + "/readyz").body == text + "\n"; });
}

}  // namespace sidekey::test
