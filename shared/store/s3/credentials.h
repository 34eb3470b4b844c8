#pragma once

#include <memory>
#include <string>

namespace Aws::Auth {  // NOLINT(readability-identifier-naming)
class AWSCredentialsProvider;
}  // namespace Aws::Auth

namespace sidekey {

// Requests go unsigned only if nothing at all is configured, or `profile` asks for that. Whatever
// is configured and gives no keys is refused.
std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_for(const std::string& profile);

}  // namespace sidekey
