// How a process finds an S3 service, signs for it, and reads its failures.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "shared/base/clock.h"
#include "shared/store/s3/settings.h"

namespace Aws::Auth {  // NOLINT(readability-identifier-naming)
class AWSCredentialsProvider;
}  // namespace Aws::Auth

namespace sidekey {

constexpr Millis s3_connect_timeout{3000};
// For a request during which no byte moves.
constexpr Millis s3_stall_timeout{10'000};

// Fills in what is unset from AWS's variables and config file. It asks nobody for a region.
S3Settings with_defaults(S3Settings settings);

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_for(const std::string& profile);

// Whether to send a request again that the SDK thinks worth it, and after how long. The tries end
// within seconds, because a master makes them on its one thread; longer waits are the callers'.
bool may_retry(std::string_view message, int64_t retries);
Millis retry_delay(int64_t retries);

}  // namespace sidekey
