#pragma once

#include "tables/iceberg/manifests.h"

namespace sidekey {

// Gives the version its data files, each with the delete files that apply to it.
void set_iceberg_files(std::span<const std::shared_ptr<const Manifest>> manifests,
                       LakeVersion& version);

}  // namespace sidekey
