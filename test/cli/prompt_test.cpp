#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "cli/drill/waiting.h"
#include "test/cli/shell_script.h"

namespace sidekey::test {
namespace {

// A shell on a pseudo-terminal, with the sandbox as its home.
class Terminal {
 public:
  explicit Terminal(const Sandbox& sandbox)
      : screen_(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK)) {
    REQUIRE((screen_ >= 0 && ::grantpt(screen_) == 0 && ::unlockpt(screen_) == 0));
    // The first terminal that a session's leader opens is the one whose Ctrl-C reaches it.
    shell_ = std::make_unique<Process>(
        Words{"/usr/bin/env", "TERM=dumb", "HOME=" + sandbox / "", "setsid", "sh", "-c",
              R"(exec "$0" shell --data "$1" <>"$2" >&0 2>&0)", binary_path(), sandbox / "data",
              ::ptsname(screen_)},
        sandbox / "out", sandbox / "err");
    read_until("sidekey> ");
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { ::close(screen_); }

  // Returns what is shown from the keys to the next `prompt`.
  std::string type(std::string_view keys, std::string_view prompt = "\nsidekey> ") {
    press(keys);
    return read_until(prompt);
  }

  int leave_with(std::string_view keys) {
    press(keys);
    wait_for("the shell to exit", [&] { return shell_->poll().has_value(); });
    return shell_->wait();
  }

 private:
  void press(std::string_view keys) const {
    REQUIRE(::write(screen_, keys.data(), keys.size()) == std::ssize(keys));
  }

  std::string read_until(std::string_view end) {
    std::string shown;
    wait_for("the prompt", [&] {
      std::array<char, 4096> bytes{};
      const ssize_t size = ::read(screen_, bytes.data(), bytes.size());
      if (size > 0) shown.append(bytes.data(), size);
      if (shell_->poll()) FAIL("the shell ended after " << shown);
      return shown.ends_with(end) && is_editing();
    });
    return shown;
  }

  // libedit shows its prompt before it takes the terminal out of line mode.
  [[nodiscard]] bool is_editing() const {
    termios modes{};
    return ::tcgetattr(screen_, &modes) == 0 && (modes.c_lflag & ICANON) == 0;
  }

  int screen_;
  std::unique_ptr<Process> shell_;
};

}  // namespace

TEST_CASE("the prompt edits lines, outlives errors and Ctrl-C, and remembers") {
  const Sandbox sandbox;
  Terminal terminal(sandbox);
  CHECK(terminal.type("reate 't', 'f'\001c\r").contains("Created table t"));
  CHECK(terminal.type("scan 'absent'; DROP TABLE t;\r").contains("ERROR: there is no table"));
  terminal.type("put 't', 'é',\r", "...> ");
  CHECK(terminal.type("'f:a', '1'\r").contains("Took "));

  terminal.type("DROP TABLE t\r", "...> ");
  terminal.type("\003");
  CHECK(terminal.type("scan 't'\r").contains(R"( \xC3\xA9 )"));
  CHECK(terminal.leave_with("exit\r") == 0);

  Terminal later(sandbox);
  CHECK(later.type("\033[A\033[A\r").contains("1 row(s)"));
  later.type("DROP TABLE t\r", "...> ");
  CHECK(later.leave_with("\004") == 0);
  CHECK(script_output(sandbox, "count 't'") == Lines{"1 row(s)"});
  using enum std::filesystem::perms;
  CHECK(std::filesystem::status(sandbox / ".sidekey_history").permissions() ==
        (owner_read | owner_write));
}

}  // namespace sidekey::test
