#pragma once

#include <optional>
#include <string>

namespace sidekey {

// Reads lines from the terminal, with editing, and with a history in ~/.sidekey_history.
class LineEditor {
 public:
  LineEditor();

  // Nothing at the end of input.
  std::optional<std::string> read(const char* prompt);

 private:
  std::string history_file_;
};

}  // namespace sidekey
