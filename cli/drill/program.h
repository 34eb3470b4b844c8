#pragma once

#include <memory>

#include "cli/drill/process.h"

namespace sidekey {

// A command that can be run, disturbed and run again, with its output kept in files.
class Program {
 public:
  // Starts it. `name` is for people, and for its files in `directory`.
  Program(std::string name, std::vector<std::string> words, const std::filesystem::path& directory);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] pid_t id() const { return process_->id(); }

  // Kills it first if it still runs.
  void restart();
  // Returns once it is dead.
  void kill();
  // Sends SIGTERM, and does not wait.
  void ask_to_stop();
  void pause();
  void resume();

  // Nothing while it runs.
  std::optional<int> exit_status() { return process_->poll(); }
  // Throws, with its last messages, if it has ended and was not told to.
  void require_no_crash();

  [[nodiscard]] std::string output() const;
  [[nodiscard]] std::string messages() const;
  [[nodiscard]] std::string last_messages() const;

 private:
  std::string name_;
  std::vector<std::string> words_;
  std::filesystem::path out_;
  std::filesystem::path err_;
  std::unique_ptr<Process> process_;
  bool told_to_end_ = false;
};

}  // namespace sidekey
