#include "test/support/piped.h"

#include <sys/stat.h>

#include <sstream>

#include "cli/drill/waiting.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

std::string new_pipe(const std::string& path) {
  if (::mkfifo(path.c_str(), 0600) != 0) refuse("cannot make the pipe {}", path);
  return path;
}

}  // namespace

OpenShell::OpenShell(const Cli& cli)
    : shell_(cli.start({"shell", "--timing", new_pipe(directory_ / "in")})),
      input_(directory_ / "in") {
  run("list");
}

void OpenShell::run(const std::string& statement) {
  const size_t told = shell_->err_so_far().size();
  input_ << statement << '\n' << std::flush;
  wait_for("the shell to run " + statement, [&] {
    if (process().poll()) refuse("the shell ended: {}", shell_->err_so_far());
    return shell_->err_so_far().find("Took", told) != std::string::npos;
  });
}

Outcome OpenShell::leave() {
  input_.close();
  return shell_->wait();
}

BlockedCommand::BlockedCommand(const Words& words)
    : process_(Words{binary_path()} + words, new_pipe(directory_ / "out"), directory_ / "err"),
      output_(directory_ / "out") {
  output_.peek();
}

Outcome BlockedCommand::read_to_end() {
  std::ostringstream all;
  all << output_.rdbuf();
  return {.status = process_.wait(), .out = all.str(), .err = read_file(directory_ / "err")};
}

std::string long_csv() {
  std::string csv = "id,text\n";
  for (int id = 0; id < 50'000; ++id) csv += fmt::format("{},x{:01000}\n", id, id);
  return csv;
}

}  // namespace sidekey::test
