#pragma once

#include "cli/drill/loopback.h"
#include "cli/drill/program.h"
#include "cli/drill/temporary_directory.h"

namespace sidekey {

// `given` unless it is empty; else the package's etcd, the one on PATH, or the build's.
std::filesystem::path find_etcd(const std::string& given = {});

// A one-member etcd on loopback, whose data goes with this object.
class LocalEtcd {
 public:
  // Returns once it serves.
  explicit LocalEtcd(const std::filesystem::path& binary,
                     const std::vector<std::string>& options = {});

  [[nodiscard]] const ReservedPort& port() const { return client_port_; }
  [[nodiscard]] std::string url() const { return client_port_.url(); }
  Program& program() { return program_; }

  // At the same address. Returns once it serves.
  void restart();
  // Kills it and removes its data, so that it restarts empty.
  void destroy();

 private:
  [[nodiscard]] std::vector<std::string> command(const std::filesystem::path& binary,
                                                 const std::vector<std::string>& options) const;
  void wait_until_ready();

  TemporaryDirectory directory_;
  ReservedPort client_port_;
  ReservedPort peer_port_;
  Program program_;
};

}  // namespace sidekey
