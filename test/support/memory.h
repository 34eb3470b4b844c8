#pragma once

#include <fmt/format.h>
#include <sys/types.h>

#include <catch2/catch_test_macros.hpp>
#include <fstream>

#include "shared/model/limits.h"

namespace sidekey::test {

// A sanitizer's own memory would drown the program's.
constexpr bool memory_is_measurable =
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
    false;
#else
    true;
#endif

inline size_t peak_resident_bytes(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  size_t kibibytes = 0;
  REQUIRE(status >> kibibytes);
  return kibibytes * kibibyte;
}

}  // namespace sidekey::test
