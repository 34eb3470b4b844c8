#include "shared/store/s3/access.h"

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/CoreErrors.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>

#include <random>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/s3/process.h"

namespace sidekey {
namespace {

namespace auth = Aws::Auth;

void fill_from(std::string& setting, std::initializer_list<const char*> variables) {
  for (const char* variable : variables)
    if (const char* value = std::getenv(variable); value != nullptr && setting.empty())
      setting = value;
}

}  // namespace

S3Settings with_defaults(S3Settings settings) {
  start_s3();
  const std::string profile =
      settings.profile.empty() ? auth::GetConfigProfileName() : settings.profile;
  fill_from(settings.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (settings.endpoint.empty())
    settings.endpoint = Aws::Config::GetCachedConfigValue(profile, "endpoint_url");
  fill_from(settings.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (settings.region.empty())
    settings.region = Aws::Config::GetCachedConfigValue(profile, "region");
  if (settings.region.empty()) settings.region = "us-east-1";
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  require_endpoint(settings.endpoint);
  if (!settings.addressing.empty() && settings.addressing != "path" &&
      settings.addressing != "virtual")
    refuse("S3 addressing is path or virtual, and not {}", quote(settings.addressing));
  return settings;
}

bool may_retry(int error_type, std::string_view message, int64_t retries, bool is_patient) {
  using enum Aws::Client::CoreErrors;
  const auto type = static_cast<Aws::Client::CoreErrors>(error_type);
  // The answer to a HEAD has no body to name its error.
  const bool is_busy =
      type == UNKNOWN || type == SLOW_DOWN || type == SERVICE_UNAVAILABLE || type == THROTTLING;
  if (is_busy && is_patient) return retries < 24;
  const bool timed_out = message.contains("curlCode: 28");
  return retries < (timed_out ? 1 : 4);
}

// Chance keeps the workers that were turned away together from coming back together.
Millis retry_delay(int64_t retries) {
  const int64_t longest = std::min<int64_t>(50 << std::min<int64_t>(retries, 10), 4000);
  std::random_device random;
  return Millis(std::uniform_int_distribution<int64_t>(longest / 2, longest)(random));
}

}  // namespace sidekey
