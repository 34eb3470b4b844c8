#include "shared/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>
#include <cstdio>

#include "shared/base/text.h"

namespace sidekey {
namespace {

std::atomic<LogLevel> lowest_level = LogLevel::warning;
std::atomic<LogFormat> line_format = LogFormat::text;

spdlog::logger make_logger(const std::string& pattern) {
  spdlog::logger logger("sidekey", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
  return logger;
}

}  // namespace

void set_log_level(LogLevel level) { lowest_level = level; }

void set_log_format(LogFormat format) { line_format = format; }

void write_log(LogLevel level, const std::string& message,
               std::initializer_list<const LogField*> fields) {
  if (level < lowest_level) return;
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const auto severity = levels.at(static_cast<size_t>(level));
  if (line_format == LogFormat::text) {
    static spdlog::logger text = make_logger("[%Y-%m-%dT%T.%eZ] [%n] [%l] %v");
    text.log(severity, printable(message));
    return;
  }
  std::string members = R"("message":)" + json_string(printable(message));
  for (const LogField* field : fields)
    if (field != nullptr)
      members += fmt::format(R"(,"{}":{})", field->name,
                             field->number ? field->text : json_string(printable(field->text)));
  static spdlog::logger json = make_logger(R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})");
  json.log(severity, members);
}

void log_fatal(std::string_view reason) {
  if (line_format == LogFormat::json)
    write_log(LogLevel::error, std::string(reason));
  else
    std::fputs(fmt::format("sidekey: {}\n", reason).c_str(), stderr);
}

}  // namespace sidekey
