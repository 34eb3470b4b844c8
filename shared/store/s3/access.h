// How a process finds an S3 service, and how long it keeps asking.
#pragma once

#include <cstdint>

#include "shared/base/clock.h"
#include "shared/store/s3/settings.h"

namespace sidekey {

constexpr Millis s3_connect_timeout{3000};
// For a request during which no byte moves.
constexpr Millis s3_stall_timeout{10'000};

// Fills in what is unset from AWS's variables and config file. It asks nobody for a region.
S3Settings with_defaults(S3Settings settings);

// Whether to send a request again that the SDK thinks worth it, and after how long. `error_type` is
// one of its CoreErrors. A patient caller sits out a busy server for about a minute. All other
// tries end within seconds, and longer waits are the callers'.
bool may_retry(int error_type, std::string_view message, int64_t retries, bool is_patient);
Millis retry_delay(int64_t retries);

}  // namespace sidekey
