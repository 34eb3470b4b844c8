#pragma once

#include <array>
#include <functional>

#include "cli/drill/loopback.h"
#include "cli/drill/program.h"
#include "cli/drill/temporary_directory.h"
#include "shared/store/s3/settings.h"
#include "test/support/cli.h"

namespace sidekey::test {

// A real SeaweedFS on loopback, whose data goes with this object. It takes a few seconds to start.
// Its keys are put in this process's environment, so commands that start later have them too.
class S3Server {
 public:
  // Has the bucket `test`, and returns once it takes writes.
  S3Server();
  ~S3Server();

  [[nodiscard]] std::string endpoint() const { return ports_[0].url(); }
  [[nodiscard]] const ReservedPort& port() const { return ports_[0]; }
  [[nodiscard]] S3Settings settings() const { return {.endpoint = endpoint()}; }
  // Options that make s3://test/`prefix` a command's store.
  [[nodiscard]] Words store_options(const std::string& prefix) const;
  // A [source.NAME] section for a config file.
  [[nodiscard]] std::string section(const std::string& name, const std::string& root) const;

  // These take an s3:// address.
  void put(const std::string& uri, std::string_view bytes) const;
  [[nodiscard]] std::string get(const std::string& uri) const;
  void remove(const std::string& uri) const;
  // The addresses of everything below it.
  [[nodiscard]] std::vector<std::string> list(const std::string& uri) const;

  // Multipart uploads that were neither completed nor aborted.
  [[nodiscard]] size_t unfinished_uploads(const std::string& bucket) const;

  Program& program() { return program_; }
  // With the same address and data. Returns once it serves reads; writes wait some seconds more.
  void restart();

 private:
  [[nodiscard]] Words command() const;
  void wait_until(const std::function<void()>& succeeds);

  TemporaryDirectory directory_;
  std::array<ReservedPort, 8> ports_;
  Program program_;
};

}  // namespace sidekey::test
