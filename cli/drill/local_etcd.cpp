#include "cli/drill/local_etcd.h"

#include <unistd.h>

#include <sstream>

#include "cli/drill/waiting.h"
#include "cli/environment.h"
#include "coordinator/log/etcd_client.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

bool is_program(const std::filesystem::path& path) {
  return ::access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path);
}

}  // namespace

std::filesystem::path find_etcd(const std::string& given) {
  if (!given.empty()) {
    if (!is_program(given)) refuse("{} is not a program that can be run", quote(given));
    return std::filesystem::absolute(given);
  }
  if (auto own = packaged_file("libexec/etcd"); is_program(own)) return own;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');)
    if (folder.starts_with('/') && is_program(folder + "/etcd")) return folder + "/etcd";
  if (!is_program(SIDEKEY_ETCD_BINARY))
    refuse("there is no etcd on PATH; install it, or say where it is with --etcd-binary");
  return SIDEKEY_ETCD_BINARY;
}

LocalEtcd::LocalEtcd(const std::filesystem::path& binary, const std::vector<std::string>& options)
    : program_("etcd", command(binary, options), directory_.path()) {
  wait_until_ready();
}

std::vector<std::string> LocalEtcd::command(const std::filesystem::path& binary,
                                            const std::vector<std::string>& options) const {
  std::vector<std::string> words{
      binary, "--name=local", "--data-dir=" + directory_ / "data", "--listen-client-urls=" + url(),
      "--advertise-client-urls=" + url(), "--listen-peer-urls=" + peer_port_.url(),
      "--initial-advertise-peer-urls=" + peer_port_.url(),
      "--initial-cluster=local=" + peer_port_.url(),
      // A lone member waits out one election as it starts. Leases run as they do without these.
      "--heartbeat-interval=10", "--election-timeout=100"};
  words.append_range(options);
  return words;
}

void LocalEtcd::wait_until_ready() {
  EtcdClient client({.urls = {url()}}, Millis(1000));
  wait_for("etcd to start", [&] {
    program_.require_no_crash();
    try {
      client.post("/v3/kv/range", {{"key", "AA=="}});
      return true;
    } catch (const Error&) {
      return false;
    }
  });
}

void LocalEtcd::restart() {
  program_.restart();
  wait_until_ready();
}

void LocalEtcd::destroy() {
  program_.kill();
  std::filesystem::remove_all(directory_ / "data");
}

}  // namespace sidekey
