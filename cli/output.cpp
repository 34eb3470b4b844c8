#include "cli/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "shared/base/text.h"

namespace sidekey {
namespace {

struct OutputFailure : std::system_error {
  OutputFailure() : system_error(errno, std::generic_category(), "cannot write the output") {}
};

}  // namespace

void prepare_output() {
  // Unlike an ignored signal, a handler is not passed on to the programs that this one starts.
  std::signal(SIGPIPE, [](int /*number*/) {});
  // A stream that was closed would lend its number to the next file, and rows would land in that.
  // Opened the wrong way round, the stand-in fails as the closed one would.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void write_output(std::string_view text) {
  // A line-buffered stream takes the text even if its flush fails.
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::ferror(stdout) != 0)
    throw OutputFailure();
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw OutputFailure();
}

bool is_closed_pipe(const std::exception& problem) {
  const auto* failure = dynamic_cast<const OutputFailure*>(&problem);
  return failure != nullptr && failure->code() == std::errc::broken_pipe;
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return lines + printable(text);
}

std::string as_flag(std::string_view setting) { return fmt::format("--{}", setting); }

void tell(std::string_view message) {
  std::fputs((printable_lines(with_flags(message)) + '\n').c_str(), stderr);
}

}  // namespace sidekey
