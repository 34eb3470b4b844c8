#include <algorithm>

#include "shared/store/s3/outcome.h"

namespace sidekey {
namespace {

using Cause = S3Failure::Cause;

Cause cause_of(std::string_view code, int status, std::string_view message) {
  // Servers add words of their own to a code, as in XMinioStorageFull.
  const auto has_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return code.contains(word); });
  };
  if (has_any({"NoSuchBucket"})) return Cause::no_bucket;
  if (has_any({"NoSuchUpload"})) return Cause::no_answer;
  if (status == 404 || has_any({"NoSuchKey"})) return Cause::no_object;
  if (status == 412) return Cause::changed;
  if (status == 416) return Cause::too_short;
  if (status == 507 || has_any({"Quota", "StorageFull", "InsufficientStorage"})) return Cause::full;
  if (message.contains("curlCode: 60") || message.contains("curlCode: 77")) return Cause::untrusted;
  if (status == 301 || status == 401 || status == 403 ||
      has_any({"AccessDenied", "InvalidAccessKey", "Signature", "AuthorizationHeader", "Token",
               "InvalidBucketName"}))
    return Cause::refused;
  return Cause::no_answer;
}

}  // namespace

S3Failure::S3Failure(std::string_view code, int status, const std::string& message)
    : S3Failure(cause_of(code, status, message), message) {}

S3Failure failure_of(const Aws::S3::S3Error& error) {
  const std::string& code = error.GetExceptionName();
  const int status = static_cast<int>(error.GetResponseCode());
  if (!code.empty()) return {code, status, fmt::format("{}: {}", code, error.GetMessage())};
  // The answer to a HEAD has no body to name its error.
  if (status >= 300) return {code, status, fmt::format("HTTP {}: {}", status, error.GetMessage())};
  // S3 can report an error inside HTTP 200. The SDK then keeps its type, and drops its name.
  if (error.GetErrorType() == Aws::S3::S3Errors::ACCESS_DENIED)
    return {Cause::refused, error.GetMessage()};
  return {code, status, error.GetMessage()};
}

}  // namespace sidekey
