#include "cli/drill/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "shared/base/error.h"

namespace sidekey {
namespace {

constexpr int exit_not_started = 127;
constexpr int exit_signalled = 128;
// The toolchain's C library is older than close_range, whose number is the same everywhere.
constexpr long close_range_call = 436;

// Between fork and exec in a process with threads, only system calls are safe.
[[noreturn]] void become(char* const* words, char* const* variables, const char* out,
                         const char* err) {
  constexpr int appending = O_WRONLY | O_CREAT | O_APPEND;
  sigset_t none;
  sigemptyset(&none);
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0 &&
      ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
      ::dup2(::open(out, appending, 0600), STDOUT_FILENO) >= 0 &&
      ::dup2(::open(err, appending, 0600), STDERR_FILENO) >= 0) {
    // An inherited socket would stay open after its owner closed it.
    ::syscall(close_range_call, STDERR_FILENO + 1, ~0U, 0);
    ::execve(words[0], words, variables);
  }
  ::_exit(exit_not_started);
}

pid_t start(std::vector<std::string> words, const char* out, const char* err) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  // etcd takes settings from ETCD_ variables too, and the user's could name a real cluster's.
  std::vector<char*> variables;
  for (char* const* each = environ; *each != nullptr; ++each)
    if (!std::string_view(*each).starts_with("ETCD_")) variables.push_back(*each);
  variables.push_back(nullptr);
  const pid_t id = ::fork();
  if (id == 0) become(pointers.data(), variables.data(), out, err);
  if (id < 0)
    fail(ErrorKind::unavailable, "cannot start {}: {}", words[0],
         std::generic_category().message(errno));
  return id;
}

}  // namespace

Process::Process(const std::vector<std::string>& words, const std::filesystem::path& out,
                 const std::filesystem::path& err)
    : id_(start(words, out.c_str(), err.c_str())) {}

Process::~Process() {
  signal(SIGKILL);
  wait();
}

void Process::signal(int number) const {
  if (!status_) ::kill(id_, number);
}

void Process::reap(int options) {
  int status = 0;
  const pid_t found = ::waitpid(id_, &status, options);
  if (found == id_)
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : exit_signalled + WTERMSIG(status);
  if (found < 0 && errno != EINTR) status_ = exit_not_started;
}

int Process::wait() {
  while (!status_) reap(0);
  return *status_;
}

std::optional<int> Process::poll() {
  if (!status_) reap(WNOHANG);
  return status_;
}

}  // namespace sidekey
