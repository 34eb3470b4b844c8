#include "shared/store/s3/process.h"

#include <aws/core/Aws.h>
#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/URI.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

namespace sidekey {
namespace {

namespace http = Aws::Http;

constexpr std::array<std::string_view, 6> verbs{"GET", "LIST", "HEAD", "PUT", "POST", "DELETE"};
std::array<std::atomic<uint64_t>, verbs.size()> requests;
std::atomic<bool> started = false;

// The SDK hides its retries, so requests are counted beneath it.
class CountingClient final : public http::CurlHttpClient {
 public:
  using CurlHttpClient::CurlHttpClient;

  std::shared_ptr<http::HttpResponse> MakeRequest(
      const std::shared_ptr<http::HttpRequest>& request,
      Aws::Utils::RateLimits::RateLimiterInterface* read_limiter,
      Aws::Utils::RateLimits::RateLimiterInterface* write_limiter) const override {
    const std::string_view verb =
        request->GetQueryString().contains("list-type=")
            ? "LIST"
            : http::HttpMethodMapper::GetNameForHttpMethod(request->GetMethod());
    if (const auto* known = std::ranges::find(verbs, verb); known != verbs.end())
      ++requests[known - verbs.begin()];
    return CurlHttpClient::MakeRequest(request, read_limiter, write_limiter);
  }
};

class ClientFactory final : public http::HttpClientFactory {
 public:
  [[nodiscard]] std::shared_ptr<http::HttpClient> CreateHttpClient(
      const Aws::Client::ClientConfiguration& given) const override {
    Aws::Client::ClientConfiguration config = given;
    // `Expect: 100-continue` would cost each upload a round trip.
    config.disableExpectHeader = true;
    // curl's own default is a path on the machine where it was installed.
    for (const char* variable : {"SSL_CERT_FILE", "AWS_CA_BUNDLE"})
      if (const char* file = std::getenv(variable)) config.caFile = file;
    return std::make_shared<CountingClient>(config);
  }

  [[nodiscard]] std::shared_ptr<http::HttpRequest> CreateHttpRequest(
      const Aws::String& uri, http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    return CreateHttpRequest(http::URI(uri), method, streams);
  }

  [[nodiscard]] std::shared_ptr<http::HttpRequest> CreateHttpRequest(
      const http::URI& uri, http::HttpMethod method,
      const Aws::IOStreamFactory& streams) const override {
    auto request = std::make_shared<http::Standard::StandardHttpRequest>(uri, method);
    request->SetResponseStreamFactory(streams);
    return request;
  }

  void InitStaticState() override { http::CurlHttpClient::InitGlobalState(); }
  void CleanupStaticState() override { http::CurlHttpClient::CleanupGlobalState(); }
};

// Only some providers of credentials use this event loop. By default it would have a thread for
// every other processor.
std::shared_ptr<Aws::Crt::Io::ClientBootstrap> one_thread_bootstrap() {
  Aws::Crt::Io::EventLoopGroup loop(/*threadCount=*/1);
  Aws::Crt::Io::DefaultHostResolver resolver(loop, /*maxHosts=*/8, /*maxTTL=*/30);
  auto bootstrap = std::make_shared<Aws::Crt::Io::ClientBootstrap>(loop, resolver);
  bootstrap->EnableBlockingShutdown();
  return bootstrap;
}

// The SDK's log stays off, as it is by default: it can hold signed headers.
Aws::SDKOptions sdk_options() {
  Aws::SDKOptions options;
  options.ioOptions.clientBootstrap_create_fn = one_thread_bootstrap;
  options.httpOptions.httpClientFactory_create_fn = [] {
    return std::make_shared<ClientFactory>();
  };
  // Escapes `=` and the like in a key, as the signature does. Some servers compare the two.
  options.httpOptions.compliantRfc3986Encoding = true;
  // Two slashes in a row are part of a key, which the SDK would otherwise change.
  options.httpOptions.preservePathSeparators = true;
  return options;
}

}  // namespace

void start_s3() {
  static std::once_flag once;
  std::call_once(once, [] {
    Aws::InitAPI(sdk_options());
    started = true;
  });
}

void finish_s3() {
  if (started) Aws::ShutdownAPI(sdk_options());
}

std::map<std::string, uint64_t> s3_requests() {
  std::map<std::string, uint64_t> counts;
  for (size_t i = 0; i < verbs.size(); ++i) counts.emplace(verbs[i], requests[i]);
  return counts;
}

}  // namespace sidekey
