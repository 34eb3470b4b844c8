// A server's messages for its operator, on stderr: one event a line, as text or as JSON.
#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "shared/base/settings.h"

namespace sidekey {

enum class LogLevel : uint8_t { info, warning, error, off };
enum class LogFormat : uint8_t { text, json };

// A part of a message that a JSON line also has as a member, for searching:
//
//   log_info("job {} started", log_field("job", id));
struct LogField {
  std::string_view name;
  std::string text;
  bool number = false;
};

template <class Value>
LogField log_field(std::string_view name, const Value& value) {
  return {.name = name, .text = fmt::format("{}", value), .number = std::integral<Value>};
}

inline std::string_view format_as(const LogField& field) { return field.text; }

void set_log_level(LogLevel level);
void set_log_format(LogFormat format);
// Until this is called, a setting is logged by its bare name.
void set_log_wording(SettingWording wording);
// Nulls among `fields` are passed over.
void write_log(LogLevel level, const std::string& message,
               std::initializer_list<const LogField*> fields = {});

template <class Argument>
const LogField* as_log_field(const Argument& argument) {
  if constexpr (std::same_as<Argument, LogField>)
    return &argument;
  else
    return nullptr;
}

template <class... Args>
void log_info(fmt::format_string<const Args&...> format, const Args&... args) {
  write_log(LogLevel::info, fmt::format(format, args...), {as_log_field(args)...});
}

template <class... Args>
void log_warning(fmt::format_string<const Args&...> format, const Args&... args) {
  write_log(LogLevel::warning, fmt::format(format, args...), {as_log_field(args)...});
}

// Says why the process ends, in a way that suits the log's format.
void log_fatal(std::string_view reason);

}  // namespace sidekey
