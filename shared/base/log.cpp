#include "shared/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <atomic>

#include "shared/base/text.h"

namespace sidekey {
namespace {

std::atomic<LogLevel> lowest_level = LogLevel::warning;

}  // namespace

void set_log_level(LogLevel level) { lowest_level = level; }

void write_log(LogLevel level, const std::string& message) {
  if (level < lowest_level) return;
  static spdlog::logger logger("sidekey", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.log(level == LogLevel::info ? spdlog::level::info : spdlog::level::warn,
             printable(message));
}

}  // namespace sidekey
