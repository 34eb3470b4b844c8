// One S3 service, reached through the AWS SDK.
#pragma once

#include <mutex>
#include <optional>

#include "shared/base/error.h"
#include "shared/store/s3/settings.h"
#include "shared/store/store.h"

namespace Aws::S3 {  // NOLINT(readability-identifier-naming)
class S3Client;
}  // namespace Aws::S3

namespace sidekey {

// What went wrong, for the caller to turn into an Error that suits it.
class S3Failure : public std::runtime_error {
 public:
  enum class Cause : uint8_t {
    no_object,
    no_bucket,
    changed,    // It is not the version asked for.
    too_short,  // It ends before the range asked for.
    refused,    // By credentials or region.
    untrusted,  // Its certificate.
    full,
    no_answer,
  };

  // `code` is S3's name for the error, and `status` is HTTP's, or 0.
  S3Failure(std::string_view code, int status, const std::string& message);
  S3Failure(Cause cause, const std::string& message) : runtime_error(message), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

struct S3Object {
  std::string key;
  uint64_t bytes = 0;
  std::string etag;
};

// Up to 1,000 entries of a listing.
struct S3Page {
  std::vector<S3Object> objects;
  std::vector<std::string> folders;  // Of a listing of the top only. Each ends in a slash.
  std::string next;                  // Empty on the last page.
};

// Thread-safe. Its calls, and those of its files, throw S3Failure.
class S3Service : public std::enable_shared_from_this<S3Service> {
 public:
  explicit S3Service(const S3Settings& settings);
  S3Service(const S3Service&) = delete;
  S3Service& operator=(const S3Service&) = delete;
  ~S3Service();

  // With the defaults filled in.
  [[nodiscard]] const S3Settings& settings() const { return settings_; }

  uint64_t size_of(const S3Path& path);
  // Reads all of `size` bytes or throws. Given an `etag`, it reads only that version.
  void read(const S3Path& path, uint64_t offset, size_t size, char* out,
            const std::optional<std::string>& etag = {});
  // The object's first bytes, or all of them if it has no more than `bytes_max`.
  std::string read_start(const S3Path& path, uint64_t bytes_max);
  // Nothing shows before finish(), and without it the upload is aborted.
  std::unique_ptr<WritableFile> create(const S3Path& path);
  void move(const S3Path& from, const S3Path& to);
  void remove(const std::string& bucket, const std::vector<std::string>& keys);
  // Succeeds if the bucket exists.
  void create_bucket(const std::string& bucket);

  enum class Depth : uint8_t { top, all };
  // The objects whose keys start with `prefix`.
  std::vector<S3Object> list(const std::string& bucket, const std::string& prefix, Depth depth);
  // `start` is empty, or the `next` of the page before.
  S3Page list_page(const std::string& bucket, const std::string& prefix, Depth depth,
                   const std::string& start = {});
  // The objects right in `folder` whose names are from `first` to `last`. An empty `last` is no
  // bound.
  std::vector<S3Object> list_between(const S3Path& folder, const std::string& first,
                                     const std::string& last);
  // The object of exactly that key.
  std::optional<S3Object> find(const S3Path& path);
  // Counts the multipart uploads that were neither completed nor aborted, up to 1,000.
  size_t unfinished_uploads(const std::string& bucket);

 private:
  class Upload;
  struct Abandoned {
    S3Path path;
    std::string upload_id;
  };

  // Uploads that cannot be aborted now are tried again at the next upload or removal.
  void abort_abandoned(std::optional<Abandoned> another = {});

  S3Settings settings_;
  std::unique_ptr<Aws::S3::S3Client> client_;
  std::mutex mutex_;
  std::vector<Abandoned> abandoned_;
};

}  // namespace sidekey
