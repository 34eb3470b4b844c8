#include "shared/store/s3/settings.h"

#include <algorithm>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

constexpr std::string_view s3_scheme = "s3://";

bool fits_bucket(unsigned char c) {
  return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
}

}  // namespace

void require_endpoint(std::string_view endpoint) {
  const bool has_scheme = endpoint.starts_with("http://") || endpoint.starts_with("https://");
  // Not repeated in the message, since it may hold a password.
  if (!endpoint.empty() && (!has_scheme || endpoint.find_first_of("@?&# ") != std::string::npos))
    refuse("an S3 endpoint is http://HOST:PORT or https://HOST:PORT, with no keys in it");
}

bool is_s3(std::string_view uri) { return uri.starts_with(s3_scheme); }

std::string with_single_slashes(std::string_view uri) {
  std::string joined(s3_scheme);
  for (const char c : uri.substr(s3_scheme.size()))
    if (c != '/' || !joined.ends_with('/')) joined += c;
  return joined;
}

S3Path S3Path::parse_listed(std::string_view uri) {
  S3Path path = parse(with_single_slashes(uri));
  path.key = uri.substr(std::min(s3_scheme.size() + path.bucket.size() + 1, uri.size()));
  return path;
}

S3Path S3Path::parse(std::string_view uri) {
  std::string_view rest = uri.substr(s3_scheme.size());
  while (rest.ends_with('/')) rest.remove_suffix(1);
  const std::string_view bucket = rest.substr(0, rest.find('/'));
  // Not repeated in the message, since it may be `key:secret@bucket`.
  if (bucket.empty() || !std::ranges::all_of(bucket, fits_bucket))
    refuse("an S3 address is s3://BUCKET/KEY, with only letters, digits and .-_ in the bucket");
  for (const auto piece : std::views::split(rest, '/'))
    if (const std::string_view part(piece);
        part.empty() || part == "." || part == ".." || part.contains('\0'))
      refuse("{} has a part that is empty, `.` or `..`", quote(uri));
  return {.bucket = std::string(bucket),
          .key = std::string(rest.substr(std::min(bucket.size() + 1, rest.size())))};
}

}  // namespace sidekey
