#pragma once

#include <memory>
#include <optional>
#include <string>

struct editline;
struct history;

namespace sidekey {

// Reads lines from the terminal, with editing, and with a history in ~/.sidekey_history.
//
// While one exists, Ctrl-C abandons a line or a statement instead of ending the process.
class LineEditor {
 public:
  LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // Nothing at the end of input. Throws ErrorKind::stopped on Ctrl-C.
  std::optional<std::string> read(std::string prompt);

  // Whether Ctrl-C was pressed since the last line was asked for.
  static bool interrupted();

 private:
  void remember(const std::string& line);

  std::string prompt_;
  std::string history_file_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace sidekey
