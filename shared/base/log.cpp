#include "shared/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cstdio>

#include "shared/base/text.h"

namespace sidekey {
namespace {

std::atomic<LogLevel> lowest_level = LogLevel::warning;
std::atomic<LogFormat> line_format = LogFormat::text;

std::string bare_name(std::string_view setting) { return std::string(setting); }
std::atomic<SettingWording> setting_wording = bare_name;

std::string as_logged(std::string_view text) {
  return printable(word_settings(text, setting_wording));
}

spdlog::logger make_logger(const std::string& pattern) {
  spdlog::logger logger("sidekey", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
  return logger;
}

}  // namespace

void set_log_level(LogLevel level) { lowest_level = level; }

void set_log_format(LogFormat format) { line_format = format; }

void set_log_wording(SettingWording wording) { setting_wording = wording; }

void write_log(LogLevel level, const std::string& message,
               std::initializer_list<const LogField*> fields) {
  if (level < lowest_level) return;
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const auto severity = levels.at(static_cast<size_t>(level));
  if (line_format == LogFormat::text) {
    static spdlog::logger text = make_logger("[%Y-%m-%dT%T.%eZ] [%n] [%l] %v");
    text.log(severity, as_logged(message));
    return;
  }
  boost::json::object members{{"message", as_logged(message)}};
  for (const LogField* field : fields)
    if (field != nullptr)
      members[field->name] = field->number ? boost::json::parse(field->text)
                                           : boost::json::value(as_logged(field->text));
  // The logger opens the object, with the time and the level.
  static spdlog::logger json = make_logger(R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v)");
  json.log(severity, boost::json::serialize(members).substr(1));
}

void log_fatal(std::string_view reason) {
  if (line_format == LogFormat::json)
    write_log(LogLevel::error, std::string(reason));
  else
    std::fputs(fmt::format("sidekey: {}\n", word_settings(reason, setting_wording)).c_str(),
               stderr);
}

}  // namespace sidekey
