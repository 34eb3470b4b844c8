#include "cli/shell/line_editor.h"

#include <fcntl.h>
#include <histedit.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "shared/base/error.h"

namespace sidekey {
namespace {

constexpr int history_lines_max = 1000;

std::atomic<bool> ctrl_c_pressed = false;

char* prompt_of(EditLine* editor) {
  void* prompt = nullptr;
  el_get(editor, EL_CLIENTDATA, &prompt);
  return static_cast<std::string*>(prompt)->data();
}

EditLine* open_editor() {
  // Without it, libedit drops every character that is not ASCII.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  // The prompt goes to stderr, so that results can be sent to a file.
  return el_init("sidekey", stdin, stderr, stderr);
}

}  // namespace

LineEditor::LineEditor() : history_(history_init(), history_end), editor_(open_editor(), el_end) {
  if (!history_ || !editor_) refuse("cannot set up the terminal");
  std::signal(SIGINT, [](int /*number*/) { ctrl_c_pressed = true; });
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, history_lines_max);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  el_set(editor_.get(), EL_EDITOR, "emacs");
  el_set(editor_.get(), EL_SIGNAL, 1);
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_CLIENTDATA, &prompt_);
  el_set(editor_.get(), EL_PROMPT, prompt_of);
  // What these keys do in bash, and in HBase's shell.
  for (const auto& [key, action] :
       {std::pair("^R", "em-inc-search-prev"), std::pair("^W", "ed-delete-prev-word"),
        std::pair("\\e[3~", "ed-delete-next-char"), std::pair("\\e[1~", "ed-move-to-beg"),
        std::pair("\\e[4~", "ed-move-to-end")})
    el_set(editor_.get(), EL_BIND, key, action, nullptr);

  const char* home = std::getenv("HOME");
  if (home == nullptr) return;
  history_file_ = std::string(home) + "/.sidekey_history";
  // Statements hold the user's data, so the file is private from its first moment.
  if (const int file = ::open(history_file_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
      file >= 0)
    ::close(file);
  history(history_.get(), &event, H_LOAD, history_file_.c_str());
}

LineEditor::~LineEditor() { std::signal(SIGINT, SIG_DFL); }

bool LineEditor::interrupted() { return ctrl_c_pressed; }

std::optional<std::string> LineEditor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  ctrl_c_pressed = false;
  int length = 0;
  const char* typed = el_gets(editor_.get(), &length);
  if (typed == nullptr) {
    std::fputc('\n', stderr);
    if (interrupted()) fail(ErrorKind::stopped, "interrupted");
    return std::nullopt;
  }
  ctrl_c_pressed = false;
  std::string line = typed;
  if (line.ends_with('\n')) line.pop_back();
  if (!line.empty()) remember(line);
  return line;
}

void LineEditor::remember(const std::string& line) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, line.c_str());
  if (!history_file_.empty()) history(history_.get(), &event, H_SAVE, history_file_.c_str());
}

}  // namespace sidekey
