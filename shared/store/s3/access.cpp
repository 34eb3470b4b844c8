#include "shared/store/s3/access.h"

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>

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

}  // namespace sidekey
