#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sidekey {

// A child process, which is killed with this object, and also if the thread that started it dies.
class Process {
 public:
  // `words[0]` is the program's path. It has no stdin, and appends to the two files.
  Process(const std::vector<std::string>& words, const std::filesystem::path& out,
          const std::filesystem::path& err);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }
  // Does nothing once the process has been waited for.
  void signal(int number) const;

  // The exit status, or 128 plus the signal that ended it.
  int wait();
  // Nothing while it runs.
  std::optional<int> poll();

 private:
  void reap(int options);

  pid_t id_;
  std::optional<int> status_;
};

}  // namespace sidekey
