#pragma once

#include <string>
#include <string_view>

namespace sidekey {

// How to reach an S3 service. It holds no secret, so it may be logged and sent.
struct S3Settings {
  std::string endpoint;  // As in http://127.0.0.1:8333; empty for AWS.
  std::string region;
  // A profile in AWS's credentials file, or one of those below. Empty for the environment's keys.
  std::string profile;
  // `path` or `virtual`, which puts the bucket in the host's name. Empty for virtual on AWS only.
  std::string addressing;
  // Whether to sit out a server's requests to slow down. A master has only one thread, and may not.
  bool is_patient = true;

  [[nodiscard]] bool is_virtual() const {
    return addressing.empty() ? endpoint.empty() : addressing == "virtual";
  }
  auto operator<=>(const S3Settings&) const = default;
};

// The one profile that asks the machine's or container's metadata service for credentials.
constexpr std::string_view instance_profile = "@instance";
// Signs nothing, for public buckets.
constexpr std::string_view anonymous_profile = "@anonymous";

// Refuses one that is neither empty nor http(s)://HOST[:PORT].
void require_endpoint(std::string_view endpoint);

bool is_s3(std::string_view uri);

// The uri as a server that joins slashes takes it.
std::string with_single_slashes(std::string_view uri);

struct S3Path {
  std::string bucket;
  std::string key;  // No slash at either end; empty for the whole bucket.

  // Refuses `.`, `..` and empty parts, which servers resolve in their own ways.
  static S3Path parse(std::string_view uri);
  // For a uri that a listing gave, whose key may have two slashes in a row.
  static S3Path parse_listed(std::string_view uri);
  // As in `bucket/key`.
  [[nodiscard]] std::string path() const { return key.empty() ? bucket : bucket + "/" + key; }
  [[nodiscard]] std::string uri() const { return "s3://" + path(); }
};

}  // namespace sidekey
