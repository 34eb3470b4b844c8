#pragma once

#include "shared/store/s3/settings.h"

namespace sidekey {

// Fills in what is unset from AWS's variables and config file. It asks nobody for a region.
S3Settings with_defaults(S3Settings settings);

}  // namespace sidekey
