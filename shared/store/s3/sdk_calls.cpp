#include <aws/core/client/RetryStrategy.h>
#include <aws/core/utils/HashingUtils.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectsRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>

#include <algorithm>
#include <ranges>

#include "shared/store/s3/access.h"
#include "shared/store/s3/credentials.h"
#include "shared/store/s3/service.h"

namespace sidekey {
namespace {

namespace model = Aws::S3::Model;
using SdkError = Aws::Client::AWSError<Aws::Client::CoreErrors>;

constexpr size_t removals_per_request = 1000;

template <class Outcome>
auto check(Outcome outcome) {
  if (outcome.IsSuccess()) return outcome.GetResultWithOwnership();
  const auto& error = outcome.GetError();
  const std::string& code = error.GetExceptionName();
  throw S3Failure(code, static_cast<int>(error.GetResponseCode()),
                  code + (code.empty() ? "" : ": ") + error.GetMessage());
}

class Retries final : public Aws::Client::RetryStrategy {
 public:
  explicit Retries(bool is_patient) : is_patient_(is_patient) {}

  [[nodiscard]] bool ShouldRetry(const SdkError& error, long retries) const override {
    return error.ShouldRetry() && may_retry(static_cast<int>(error.GetErrorType()),
                                            error.GetMessage(), retries, is_patient_);
  }
  [[nodiscard]] long CalculateDelayBeforeNextRetry(const SdkError& /*error*/,
                                                   long retries) const override {
    return retry_delay(retries).count();
  }

 private:
  bool is_patient_;
};

// Some servers quote an ETag in one answer and not in another.
std::string bare(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

}  // namespace

std::shared_ptr<Aws::S3::S3Client> make_s3_client(const S3Settings& settings) {
  Aws::S3::S3ClientConfiguration config(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  config.region = settings.region;
  config.endpointOverride = settings.endpoint;
  config.useVirtualAddressing = settings.is_virtual();
  config.connectTimeoutMs = s3_connect_timeout.count();
  config.requestTimeoutMs = s3_stall_timeout.count();
  config.retryStrategy = std::make_shared<Retries>(settings.is_patient);
  return std::make_shared<Aws::S3::S3Client>(credentials_for(settings.profile), nullptr, config);
}

S3Page S3Service::list_page(const std::string& bucket, const std::string& prefix, Depth depth,
                            const std::string& start) {
  model::ListObjectsV2Request request;
  request.WithBucket(bucket).WithPrefix(prefix);
  if (depth == Depth::top) request.SetDelimiter("/");
  if (!start.empty()) request.SetContinuationToken(start);
  const auto found = check(client_->ListObjectsV2(request));
  S3Page page{.next = found.GetIsTruncated() ? found.GetNextContinuationToken() : ""};
  for (const model::Object& object : found.GetContents())
    // An empty object whose key ends in a slash is how some tools mark a folder.
    if (!object.GetKey().ends_with('/'))
      page.objects.push_back({.key = object.GetKey(),
                              .bytes = static_cast<uint64_t>(object.GetSize()),
                              .etag = bare(object.GetETag())});
  for (const model::CommonPrefix& folder : found.GetCommonPrefixes())
    page.folders.push_back(folder.GetPrefix());
  return page;
}

std::vector<S3Object> S3Service::list(const std::string& bucket, const std::string& prefix,
                                      Depth depth) {
  std::vector<S3Object> objects;
  for (S3Page page = list_page(bucket, prefix, depth);;
       page = list_page(bucket, prefix, depth, page.next)) {
    objects.append_range(page.objects);
    if (page.next.empty()) break;
  }
  // Servers that keep real folders list one folder after another.
  std::ranges::sort(objects, {}, &S3Object::key);
  return objects;
}

std::optional<S3Object> S3Service::find(const S3Path& path) {
  // A listing, unlike a HEAD, says why it is refused, and does not take a folder for a file.
  const auto page = check(client_->ListObjectsV2(model::ListObjectsV2Request()
                                                     .WithBucket(path.bucket)
                                                     .WithPrefix(path.key)
                                                     .WithDelimiter("/")
                                                     .WithMaxKeys(1)));
  for (const model::Object& object : page.GetContents())
    if (object.GetKey() == path.key)
      return S3Object{.key = path.key,
                      .bytes = static_cast<uint64_t>(object.GetSize()),
                      .etag = bare(object.GetETag())};
  return std::nullopt;
}

void S3Service::read_version(const S3Path& path, const std::string& etag, uint64_t offset,
                             size_t size, char* out) {
  auto found = check(
      client_->GetObject(model::GetObjectRequest()
                             .WithBucket(path.bucket)
                             .WithKey(path.key)
                             .WithIfMatch('"' + etag + '"')
                             .WithRange(fmt::format("bytes={}-{}", offset, offset + size - 1))));
  // For a server that ignores the condition.
  if (bare(found.GetETag()) != etag) throw S3Failure(S3Failure::Cause::changed, "it has changed");
  if (std::cmp_not_equal(found.GetContentLength(), size) ||
      !found.GetBody().read(out, static_cast<std::streamsize>(size)))
    throw S3Failure(S3Failure::Cause::too_short, "it is cut short");
}

void S3Service::remove(const std::string& bucket, const std::vector<std::string>& keys) {
  abort_abandoned();
  for (const auto some : keys | std::views::chunk(removals_per_request)) {
    model::Delete removal;
    removal.SetQuiet(true);
    for (const std::string& key : some) removal.AddObjects(model::ObjectIdentifier().WithKey(key));
    model::DeleteObjectsRequest request;
    request.WithBucket(bucket).WithDelete(std::move(removal));
    // The SDK sends only a newer kind of checksum, which older servers do not take in its place.
    using Aws::Utils::HashingUtils;
    request.SetAdditionalCustomHeaderValue(
        "content-md5",
        HashingUtils::Base64Encode(HashingUtils::CalculateMD5(request.SerializePayload())));
    const auto result = check(client_->DeleteObjects(request));
    for (const model::Error& error : result.GetErrors())
      if (error.GetCode() != "NoSuchKey")
        throw S3Failure(error.GetCode(), 0, error.GetKey() + ": " + error.GetMessage());
  }
}

std::vector<std::pair<std::string, std::string>> S3Service::unfinished_uploads(
    const std::string& bucket, const std::string& prefix) {
  const auto begun = check(client_->ListMultipartUploads(
      model::ListMultipartUploadsRequest().WithBucket(bucket).WithPrefix(prefix)));
  std::vector<std::pair<std::string, std::string>> uploads;
  for (const model::MultipartUpload& upload : begun.GetUploads())
    uploads.emplace_back(upload.GetKey(), upload.GetUploadId());
  return uploads;
}

bool S3Service::abort_parts(const S3Path& path) {
  try {
    for (const auto& [key, id] : unfinished_uploads(path.bucket, path.key))
      if (key == path.key)
        check(client_->AbortMultipartUpload(model::AbortMultipartUploadRequest()
                                                .WithBucket(path.bucket)
                                                .WithKey(key)
                                                .WithUploadId(id)));
    return true;
  } catch (const S3Failure&) {
    return false;
  }
}

}  // namespace sidekey
