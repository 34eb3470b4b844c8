// A command's stdout and stderr.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "shared/base/settings.h"

namespace sidekey {

// Makes a closed pipe an error of the write, so that a command can put its things away. Call it
// before any file is opened.
void prepare_output();

// These three throw if stdout does not take everything. That is no Error, so that nothing which
// carries on after one, as the shell's prompt does, can lose it.
void write_output(std::string_view text);
void flush_output();
template <class... Args>
void print_out(fmt::format_string<Args...> format, Args&&... args) {
  write_output(fmt::format(format, std::forward<Args>(args)...));
}

// Whether one of them threw it because nobody reads stdout any more.
bool is_closed_pipe(const std::exception& problem);

// As printable() does, but line breaks stay.
std::string printable_lines(std::string_view text);

// How the command line words a setting that a message names.
std::string as_flag(std::string_view setting);
inline std::string with_flags(std::string_view message) { return word_settings(message, as_flag); }

// A message for the user on stderr, with its control characters escaped. Work goes on if nobody
// can be told.
void tell(std::string_view message);

}  // namespace sidekey
