#pragma once

#include "shared/source/sources.h"
#include "shared/store/s3/service.h"

namespace sidekey {

struct WalkedFolder {
  // Ascending by key. Unset if the folder holds no object at all, wanted or not.
  std::optional<std::vector<S3Object>> objects;
  bool in_one_request = true;
};

// The objects below `folder` in the sub-folders that `enter` accepts.
//
// One request lists 1,000 objects at any depth, but none can leave folders out. So a large folder
// is listed whole unless few of its sub-folders are wanted, and then those are listed one by one.
WalkedFolder walk_folder(S3Service& service, const S3Path& folder, const FolderFilter& enter);

}  // namespace sidekey
