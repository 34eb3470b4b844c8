#include "shared/store/s3/access.h"

#include <aws/core/auth/AWSCredentialsProviderChain.h>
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

// The SDK's own chain ends at the metadata service, which nobody may have meant to trust.
class LocalCredentials final : public auth::AWSCredentialsProviderChain {
 public:
  explicit LocalCredentials(const std::string& profile) {
    if (profile.empty()) AddProvider(std::make_shared<auth::EnvironmentAWSCredentialsProvider>());
    const std::string name = profile.empty() ? auth::GetConfigProfileName() : profile;
    AddProvider(std::make_shared<auth::ProfileConfigFileAWSCredentialsProvider>(name.c_str()));
    AddProvider(std::make_shared<auth::ProcessCredentialsProvider>(name));
  }
};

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
  return settings;
}

std::shared_ptr<auth::AWSCredentialsProvider> credentials_for(const std::string& profile) {
  if (profile == instance_profile)
    return std::make_shared<auth::DefaultAWSCredentialsProviderChain>();
  if (profile == anonymous_profile)
    return std::make_shared<auth::AnonymousAWSCredentialsProvider>();
  auto credentials = std::make_shared<LocalCredentials>(profile);
  if (!profile.empty() && credentials->GetAWSCredentials().IsEmpty())
    refuse("the AWS profile {} has no keys in {}", quote(profile),
           auth::ProfileConfigFileAWSCredentialsProvider::GetCredentialsProfileFilename());
  return credentials;
}

bool may_retry(std::string_view message, int64_t retries) {
  const bool timed_out = message.contains("curlCode: 28");
  return retries < (timed_out ? 1 : 4);
}

Millis retry_delay(int64_t retries) { return Millis(50 << retries); }

}  // namespace sidekey
