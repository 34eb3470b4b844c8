#include "shared/store/s3/credentials.h"

#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>

#include <mutex>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/s3/settings.h"

namespace sidekey {
namespace {

namespace auth = Aws::Auth;
using Provider = std::shared_ptr<auth::AWSCredentialsProvider>;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

bool can_sign(const auth::AWSCredentials& keys) {
  return !keys.GetAWSAccessKeyId().empty() && !keys.GetAWSSecretKey().empty();
}

// From either of AWS's two files.
std::string setting_of(const std::string& profile, const std::string& key) {
  const std::string value = Aws::Config::GetCachedCredentialsProfile(profile).GetValue(key);
  return value.empty() ? Aws::Config::GetCachedConfigValue(profile, key) : value;
}

// The SDK's own chain ends at the metadata service, which nobody may have meant to trust.
class ProfileCredentials final : public auth::AWSCredentialsProviderChain {
 public:
  explicit ProfileCredentials(const std::string& name) {
    AddProvider(std::make_shared<auth::ProfileConfigFileAWSCredentialsProvider>(name.c_str()));
    AddProvider(std::make_shared<auth::ProcessCredentialsProvider>(name));
    AddProvider(std::make_shared<auth::SimpleAWSCredentialsProvider>(
        Aws::Config::GetCachedConfigProfile(name).GetCredentials()));
  }
};

// When keys cannot be renewed, the SDK stops signing. With the old ones, the server says why not.
class LastingCredentials final : public auth::AWSCredentialsProvider {
 public:
  explicit LastingCredentials(Provider source) : source_(std::move(source)) {}

  auth::AWSCredentials GetAWSCredentials() override {
    const auth::AWSCredentials fresh = source_->GetAWSCredentials();
    const std::scoped_lock lock(mutex_);
    if (can_sign(fresh)) last_ = fresh;
    return last_;
  }

 private:
  Provider source_;
  std::mutex mutex_;
  auth::AWSCredentials last_;
};

Provider required(Provider source, const std::string& complaint) {
  auto lasting = std::make_shared<LastingCredentials>(std::move(source));
  if (!can_sign(lasting->GetAWSCredentials())) refuse("{}", complaint);
  return lasting;
}

}  // namespace

Provider credentials_for(const std::string& profile) {
  if (profile == instance_profile)
    return required(std::make_shared<auth::DefaultAWSCredentialsProviderChain>(),
                    "the profile @instance found no keys; has this machine or container a role?");
  if (profile == anonymous_profile)
    return std::make_shared<auth::AnonymousAWSCredentialsProvider>();
  if (profile.empty() && (is_set("AWS_ACCESS_KEY_ID") || is_set("AWS_SECRET_ACCESS_KEY")))
    return required(std::make_shared<auth::EnvironmentAWSCredentialsProvider>(),
                    "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY go together, and only one is set");

  const std::string name = profile.empty() ? auth::GetConfigProfileName() : profile;
  for (const char* key : {"role_arn", "sso_session", "sso_start_url", "login_session"})
    if (!setting_of(name, key).empty())
      refuse(
          "the AWS profile {0} has {1}, which sidekey does not follow; use a profile with "
          "`credential_process = aws configure export-credentials --profile {2} --format process`",
          quote(name), key, printable(name));
  bool is_configured = !profile.empty() || is_set("AWS_PROFILE") || is_set("AWS_DEFAULT_PROFILE");
  for (const char* key : {"aws_access_key_id", "aws_secret_access_key", "credential_process"})
    is_configured |= !setting_of(name, key).empty();
  if (is_configured)
    return required(
        std::make_shared<ProfileCredentials>(name),
        fmt::format("the AWS profile {} has no keys in {} or {}", quote(name),
                    auth::ProfileConfigFileAWSCredentialsProvider::GetCredentialsProfileFilename(),
                    auth::GetConfigProfileFilename()));
  for (const char* variable : {"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                               "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"})
    if (is_set(variable))
      refuse(
          "{} offers a role; take it with the profile @instance, or sign nothing with @anonymous",
          variable);
  return std::make_shared<auth::AnonymousAWSCredentialsProvider>();
}

}  // namespace sidekey
