#include "cli/drill/program.h"

#include <csignal>
#include <fstream>
#include <sstream>

#include "shared/base/error.h"

namespace sidekey {
namespace {

std::string contents(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace

Program::Program(std::string name, std::vector<std::string> words,
                 const std::filesystem::path& directory)
    : name_(std::move(name)),
      words_(std::move(words)),
      out_(directory / (name_ + ".out")),
      err_(directory / (name_ + ".err")) {
  restart();
}

void Program::restart() {
  process_.reset();
  process_ = std::make_unique<Process>(words_, out_, err_);
  told_to_end_ = false;
}

void Program::kill() {
  told_to_end_ = true;
  process_->signal(SIGKILL);
  process_->wait();
}

void Program::ask_to_stop() {
  told_to_end_ = true;
  process_->signal(SIGTERM);
}

void Program::pause() { process_->signal(SIGSTOP); }

void Program::resume() { process_->signal(SIGCONT); }

void Program::require_no_crash() {
  if (const auto status = exit_status(); status && !told_to_end_)
    refuse("{} ended by itself with status {}:\n{}", name_, *status, last_messages());
}

std::string Program::output() const { return contents(out_); }

std::string Program::messages() const { return contents(err_); }

std::string Program::last_messages() const {
  constexpr int lines_max = 8;
  std::string text = messages();
  if (text.ends_with('\n')) text.pop_back();
  int lines = 0;
  for (size_t start = text.size(); start > 0; --start)
    if (text[start - 1] == '\n' && ++lines == lines_max) return text.substr(start);
  return text;
}

}  // namespace sidekey
