// Commands that the test keeps waiting, on their input or on their output.
#pragma once

#include <fstream>

#include "test/support/cli.h"

namespace sidekey::test {

// A shell that is idle between the statements that it is given.
class OpenShell {
 public:
  // Returns once it has reached its cluster or directory.
  explicit OpenShell(const Cli& cli);

  // Waits until the statement has run, and throws if that ended the shell.
  void run(const std::string& statement);
  Outcome leave();
  Process& process() { return shell_->process(); }

 private:
  TemporaryDirectory directory_;
  std::unique_ptr<Sidekey> shell_;
  std::ofstream input_;
};

// A command whose output is not read for now.
class BlockedCommand {
 public:
  // Returns once it has begun to print.
  explicit BlockedCommand(const Words& words);

  Outcome read_to_end();

 private:
  TemporaryDirectory directory_;
  Process process_;
  std::ifstream output_;
};

// `id,text`: far more than the pages that a query asks for ahead.
std::string long_csv();

}  // namespace sidekey::test
