#include "shared/source/s3_files.h"

#include <algorithm>

#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/source/s3_walk.h"
#include "shared/source/steady_listing.h"
#include "shared/store/remote_file.h"
#include "shared/store/s3/explained.h"

namespace sidekey {
namespace {

using Cause = S3Failure::Cause;

Explain on(std::string_view action, const std::string& uri) {
  return [=](const S3Failure& failure) {
    const std::string message =
        fmt::format("cannot {} {}: {}", action, printable(uri), printable(failure.what()));
    if (failure.cause() == Cause::untrusted)
      refuse("{}; name its authority in AWS_CA_BUNDLE", message);
    if (failure.cause() == Cause::refused)
      refuse("{}; check the region, and AWS_ACCESS_KEY_ID or the source's profile", message);
    if (failure.cause() == Cause::no_bucket || failure.cause() == Cause::too_short)
      refuse("{}", message);
    fail(failure.cause() == Cause::full ? ErrorKind::full : ErrorKind::unavailable, "{}", message);
  };
}

std::vector<OutsideFile> files_of(const std::string& bucket, const std::vector<S3Object>& objects) {
  std::vector<OutsideFile> files;
  files.reserve(objects.size());
  for (const S3Object& object : objects)
    files.push_back({.uri = S3Path{.bucket = bucket, .key = object.key}.uri(),
                     .bytes = object.bytes,
                     .identity = object.etag});
  return files;
}

}  // namespace

S3Files::S3Files(const S3Settings& settings, std::shared_ptr<BlockCache> cache)
    : service_(std::make_shared<S3Service>(settings)), cache_(std::move(cache)) {}

std::optional<std::vector<OutsideFile>> S3Files::list(const std::string& uri,
                                                      const FolderFilter& enter) {
  const S3Path path = S3Path::parse(uri);
  return list_steadily(uri, [&] {
    const auto [objects, in_one_request] = explained(on("list", uri), [&] {
      WalkedFolder found = walk_folder(*service_, path, enter);
      if (!found.objects && !path.key.empty())
        if (auto file = service_->find(path)) found.objects = {std::move(*file)};
      return found;
    });
    ListingPass pass{.is_of_one_moment = in_one_request};
    if (objects) pass.files = files_of(path.bucket, *objects);
    return pass;
  });
}

std::vector<OutsideFile> S3Files::list_between(const std::string& folder, const std::string& first,
                                               const std::string& last) {
  const S3Path path = S3Path::parse(folder);
  return files_of(path.bucket, explained(on("list", folder), [&] {
                    return service_->list_between(path, first, last);
                  }));
}

std::vector<OutsideFile> S3Files::find_all(const std::string& folder,
                                           const std::vector<std::string>& names) {
  auto found = list_between(folder, std::ranges::min(names), std::ranges::max(names));
  std::erase_if(found, [&](const OutsideFile& file) {
    return !std::ranges::contains(names, last_step(file.uri));
  });
  return found;
}

std::vector<OutsideFile> S3Files::list_from(const std::string& folder, const std::string& first) {
  return list_between(folder, first, {});
}

std::optional<std::string> S3Files::read_whole(const std::string& uri) {
  std::optional<std::string> bytes;
  try {
    bytes = service_->read_start(S3Path::parse_listed(uri), metadata_bytes_max + 1);
  } catch (const S3Failure& failure) {
    if (failure.cause() != Cause::no_object) on("read", uri)(failure);
  }
  if (bytes && bytes->size() > metadata_bytes_max) refuse_oversized(uri);
  return bytes;
}

std::unique_ptr<ReadableFile> S3Files::open(const OutsideFile& file) {
  const Explain explain = [file](const S3Failure& failure) {
    if (failure.cause() == Cause::changed || failure.cause() == Cause::no_object)
      fail_changed(file);
    on("read", file.uri)(failure);
  };
  const auto etag = file.is_logged ? std::nullopt : std::optional(file.identity);
  return open_remote_file(
      fmt::format("{} {} {}", file.identity, file.bytes, file.uri), file.bytes,
      [service = service_, path = S3Path::parse_listed(file.uri), etag, explain](
          uint64_t offset, size_t size, char* out) {
        explained(explain, [&] { service->read(path, offset, size, out, etag); });
      },
      cache_);
}

std::unique_ptr<WritableFile> S3Files::create(const std::string& uri) {
  return std::make_unique<ExplainedUpload>(*service_, S3Path::parse(uri), on("write", uri));
}

}  // namespace sidekey
