// A server's messages for its operator, on stderr.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace sidekey {

enum class LogLevel : uint8_t { info, warning, off };

void set_log_level(LogLevel level);
void write_log(LogLevel level, const std::string& message);

template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::warning, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sidekey
