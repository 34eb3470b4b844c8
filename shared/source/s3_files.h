// The S3 half of Sources.
#pragma once

#include "shared/source/sources.h"
#include "shared/store/block_cache.h"
#include "shared/store/s3/settings.h"

namespace sidekey {

class S3Service;

class S3Files final : public Sources {
 public:
  // `cache` may be null.
  S3Files(const S3Settings& settings, std::shared_ptr<BlockCache> cache);

  std::optional<std::vector<OutsideFile>> list(const std::string& uri,
                                               const FolderFilter& enter) override;
  std::unique_ptr<ReadableFile> open(const OutsideFile& file) override;
  std::vector<OutsideFile> find_all(const std::string& folder,
                                    const std::vector<std::string>& names) override;
  std::vector<OutsideFile> list_from(const std::string& folder, const std::string& first) override;
  std::optional<std::string> read_whole(const std::string& uri) override;
  std::unique_ptr<WritableFile> create(const std::string& uri) override;

 private:
  std::vector<OutsideFile> list_between(const std::string& folder, const std::string& first,
                                        const std::string& last);

  std::shared_ptr<S3Service> service_;
  std::shared_ptr<BlockCache> cache_;
};

}  // namespace sidekey
