#include <aws/s3/S3Client.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>

#include <algorithm>

#include "shared/store/s3/outcome.h"

namespace sidekey {
namespace {

namespace model = Aws::S3::Model;

S3Object object_of(const model::Object& listed) {
  return {.key = listed.GetKey(),
          .bytes = static_cast<uint64_t>(listed.GetSize()),
          .etag = bare_etag(listed.GetETag())};
}

}  // namespace

S3Page S3Service::list_page(const std::string& bucket, const std::string& prefix, Depth depth,
                            const std::string& start) {
  model::ListObjectsV2Request request;
  request.WithBucket(bucket).WithPrefix(prefix);
  if (depth == Depth::top) request.SetDelimiter("/");
  if (!start.empty()) request.SetContinuationToken(start);
  const auto found = result_of(client_->ListObjectsV2(request));
  S3Page page{.next = found.GetIsTruncated() ? found.GetNextContinuationToken() : ""};
  for (const model::Object& object : found.GetContents())
    // An empty object whose key ends in a slash is how some tools mark a folder.
    if (!object.GetKey().ends_with('/')) page.objects.push_back(object_of(object));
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

std::vector<S3Object> S3Service::list_between(const S3Path& folder, const std::string& first,
                                              const std::string& last) {
  const std::string above = folder.key.empty() ? "" : folder.key + "/";
  const std::string common(first.begin(), std::ranges::mismatch(first, last).in1);
  model::ListObjectsV2Request request;
  request.WithBucket(folder.bucket).WithPrefix(above + common).WithDelimiter("/");
  // A listing starts after a key, and any shorter start of `first` comes before it.
  if (first.size() > common.size() + 1)
    request.SetStartAfter(above + first.substr(0, first.size() - 1));
  std::vector<S3Object> objects;
  for (bool more = true; more;) {
    const auto page = result_of(client_->ListObjectsV2(request));
    more = page.GetIsTruncated();
    request.SetContinuationToken(page.GetNextContinuationToken());
    for (const model::Object& object : page.GetContents()) {
      if (!last.empty() && object.GetKey() > above + last)
        more = false;
      else if (object.GetKey() >= above + first && !object.GetKey().ends_with('/'))
        objects.push_back(object_of(object));
    }
  }
  std::ranges::sort(objects, {}, &S3Object::key);
  return objects;
}

std::optional<S3Object> S3Service::find(const S3Path& path) {
  // A listing, unlike a HEAD, says why it is refused, and does not take a folder for a file.
  const auto page = result_of(client_->ListObjectsV2(model::ListObjectsV2Request()
                                                         .WithBucket(path.bucket)
                                                         .WithPrefix(path.key)
                                                         .WithDelimiter("/")
                                                         .WithMaxKeys(1)));
  for (const model::Object& object : page.GetContents())
    if (object.GetKey() == path.key) return object_of(object);
  return std::nullopt;
}

size_t S3Service::unfinished_uploads(const std::string& bucket) {
  const auto begun = result_of(
      client_->ListMultipartUploads(model::ListMultipartUploadsRequest().WithBucket(bucket)));
  return begun.GetUploads().size();
}

}  // namespace sidekey
