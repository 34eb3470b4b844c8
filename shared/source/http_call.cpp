#include "shared/source/http_call.h"

#include <aws/core/auth/signer/AWSAuthV4Signer.h>
#include <aws/core/client/ClientConfiguration.h>
#include <aws/core/http/HttpClient.h>
#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/HttpResponse.h>
#include <aws/core/http/URI.h>
#include <aws/core/utils/StringUtils.h>

#include <sstream>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/source/sources.h"
#include "shared/store/s3/access.h"
#include "shared/store/s3/credentials.h"
#include "shared/store/s3/process.h"

namespace sidekey {
namespace {

namespace http = Aws::Http;
using Aws::Utils::StringUtils;

void add_form(http::HttpRequest& request, const std::map<std::string, std::string>& form) {
  std::string body;
  for (const auto& [name, value] : form)
    body += fmt::format("{}{}={}", body.empty() ? "" : "&", name,
                        StringUtils::URLEncode(value.c_str()));
  request.SetContentType("application/x-www-form-urlencoded");
  request.SetContentLength(std::to_string(body.size()));
  request.AddContentBody(std::make_shared<std::stringstream>(body));
}

std::shared_ptr<http::HttpRequest> request_for(const HttpCall& call) {
  http::URI uri(call.url);
  for (const std::string& step : call.steps) uri.AddPathSegment(step);
  for (const auto& [name, value] : call.query) uri.AddQueryStringParameter(name.c_str(), value);
  auto request = http::CreateHttpRequest(
      uri, call.form.empty() ? http::HttpMethod::HTTP_GET : http::HttpMethod::HTTP_POST,
      Aws::Utils::Stream::DefaultResponseStreamFactoryMethod);
  for (const auto& [name, value] : call.headers) request->SetHeaderValue(name, value);
  if (!call.form.empty()) add_form(*request, call.form);
  return request;
}

}  // namespace

struct HttpCaller::Parts {
  std::shared_ptr<http::HttpClient> client;
  std::unique_ptr<Aws::Client::AWSAuthV4Signer> signer;
};

HttpCaller::HttpCaller(const SigV4Settings& signing) : parts_(std::make_unique<Parts>()) {
  start_s3();
  Aws::Client::ClientConfiguration config(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  config.connectTimeoutMs = 3000;
  config.requestTimeoutMs = 30'000;
  config.followRedirects = Aws::Client::FollowRedirectsPolicy::NEVER;
  parts_->client = http::CreateHttpClient(config);
  if (signing.service.empty()) return;
  parts_->signer = std::make_unique<Aws::Client::AWSAuthV4Signer>(
      credentials_for(signing.profile), signing.service.c_str(),
      with_defaults({.region = signing.region, .profile = signing.profile}).region,
      Aws::Client::AWSAuthV4Signer::PayloadSigningPolicy::Always);
}

HttpCaller::~HttpCaller() = default;

HttpAnswer HttpCaller::call(const HttpCall& call) const {
  const auto request = request_for(call);
  uint64_t received = 0;
  request->SetDataReceivedEventHandler(
      [&](const http::HttpRequest*, http::HttpResponse*, long long bytes) { received += bytes; });
  request->SetContinueRequestHandle(
      [&](const http::HttpRequest*) { return received <= metadata_bytes_max; });
  if (parts_->signer && !parts_->signer->SignRequest(*request))
    refuse("cannot sign the request to {}", printable(call.url));

  const auto response = parts_->client->MakeRequest(request);
  if (received > metadata_bytes_max) refuse_oversized("the answer of " + call.url);
  if (response->HasClientError())
    fail(ErrorKind::unavailable, "cannot reach {}: {}", printable(call.url),
         printable(response->GetClientErrorMessage()));
  std::ostringstream body;
  body << response->GetResponseBody().rdbuf();
  return {.status = static_cast<int>(response->GetResponseCode()),
          .etag = response->HasHeader("etag") ? response->GetHeader("etag") : "",
          .body = std::move(body).str()};
}

std::string url_decoded(const std::string& text) { return StringUtils::URLDecode(text.c_str()); }

}  // namespace sidekey
