#include <algorithm>

#include "shared/store/s3/service.h"

namespace sidekey {
namespace {

using Cause = S3Failure::Cause;

Cause cause_of(std::string_view code, int status, std::string_view message) {
  // S3 writes NoSuchKey where Arrow writes NO_SUCH_KEY.
  std::string name;
  for (const unsigned char c : code)
    if (c != '_') name += static_cast<char>(std::tolower(c));
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view each) { return name.contains(each); });
  };
  if (is_any({"nosuchbucket"})) return Cause::no_bucket;
  if (is_any({"nosuchupload"})) return Cause::no_answer;
  if (status == 404 || is_any({"nosuchkey", "resourcenotfound"})) return Cause::no_object;
  if (status == 412) return Cause::changed;
  if (status == 416) return Cause::too_short;
  if (status == 507 || is_any({"quota", "storagefull", "insufficientstorage"})) return Cause::full;
  if (message.contains("curlCode: 60") || message.contains("curlCode: 77")) return Cause::untrusted;
  if (status == 301 || status == 401 || status == 403 ||
      is_any({"accessdenied", "invalidaccesskey", "signature", "authorizationheader", "token",
              "invalidbucketname"}))
    return Cause::refused;
  return Cause::no_answer;
}

}  // namespace

S3Failure::S3Failure(std::string_view code, int status, const std::string& message)
    : S3Failure(cause_of(code, status, message), message) {}

}  // namespace sidekey
