// Runs scripts through `sidekey shell -e`.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "test/support/sandbox.h"

namespace sidekey::test {

inline Outcome try_script(const Cli& cli, const std::string& script) {
  return cli.run({"shell", "--format=csv", "-e", script});
}

// What a script that must succeed prints, with every timestamp as T and runs of blanks as one.
inline Lines script_output(const Cli& cli, const std::string& script) {
  const Outcome outcome = try_script(cli, script);
  INFO(script.substr(0, 500) << '\n' << outcome.err);
  REQUIRE(outcome.status == 0);
  std::string out;
  for (const char c : outcome.out) {
    const bool digit = c >= '0' && c <= '9';
    if ((digit && out.ends_with("timestamp=T")) || (c == ' ' && out.ends_with(' '))) continue;
    out += digit && c != '0' && out.ends_with("timestamp=") ? 'T' : c;
  }
  return split(out, '\n');
}

inline void run_script(const Cli& cli, const std::string& script) { script_output(cli, script); }

// The row keys that a `scan` prints, in its order.
inline Lines scanned_rows(const Cli& cli, const std::string& scan) {
  Lines keys;
  for (const std::string& line : script_output(cli, scan)) {
    if (!line.starts_with(' ')) continue;
    const std::string key = line.substr(1, line.find(" column=") - 1);
    if (keys.empty() || keys.back() != key) keys.push_back(key);
  }
  return keys;
}

}  // namespace sidekey::test
