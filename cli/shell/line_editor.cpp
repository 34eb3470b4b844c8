#include "cli/shell/line_editor.h"

#include <editline/readline.h>
#include <fcntl.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <memory>

namespace sidekey {
namespace {

constexpr int history_lines_max = 1000;

}  // namespace

LineEditor::LineEditor() {
  // Without it, libedit drops every character that is not ASCII.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  using_history();
  stifle_history(history_lines_max);
  const char* home = std::getenv("HOME");
  if (home == nullptr) return;
  history_file_ = std::string(home) + "/.sidekey_history";
  // Statements hold the user's data, so the file is private from its first moment.
  if (const int file = ::open(history_file_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
      file >= 0)
    ::close(file);
  read_history(history_file_.c_str());
}

std::optional<std::string> LineEditor::read(const char* prompt) {
  const std::unique_ptr<char, decltype(&std::free)> line(readline(prompt), std::free);
  if (!line) return std::nullopt;
  if (*line != '\0') {
    add_history(line.get());
    if (!history_file_.empty()) write_history(history_file_.c_str());
  }
  return line.get();
}

}  // namespace sidekey
