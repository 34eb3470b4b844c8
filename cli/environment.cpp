#include "cli/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <vector>

namespace sidekey {
namespace {

void set_default(const char* variable, const char* value) { ::setenv(variable, value, 0); }

void default_to_first(const char* variable, const std::vector<std::filesystem::path>& paths) {
  for (const auto& path : paths)
    if (::access(path.c_str(), R_OK) == 0) return set_default(variable, path.c_str());
}

}  // namespace

std::filesystem::path packaged_file(const std::string& name) {
  std::error_code no_proc;
  return std::filesystem::read_symlink("/proc/self/exe", no_proc).parent_path().parent_path() /
         name;
}

void prepare_environment() {
  // The machine's own come first, since its operator keeps them up to date.
  default_to_first("SSL_CERT_FILE", {"/etc/ssl/certs/ca-certificates.crt",
                                     "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                     "/etc/ssl/cert.pem", packaged_file("share/cacert.pem")});
  default_to_first("TZDIR", {packaged_file("share/zoneinfo"), "/usr/share/zoneinfo"});
  set_default("TERMINFO_DIRS", ("/etc/terminfo:/lib/terminfo:/usr/share/terminfo:" +
                                packaged_file("share/terminfo").string())
                                   .c_str());
  // Whoever could create the build's paths on this machine could add authorities, or load code.
  set_default("SSL_CERT_DIR", "/etc/ssl/certs");
  set_default("OPENSSL_CONF", "/dev/null");
  // Every store file has checksums of its own, and not every S3 server knows the SDK's newer ones.
  set_default("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required");
  set_default("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required");
}

}  // namespace sidekey
