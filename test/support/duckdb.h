// DuckDB's command line, as a reader that shares no code with sidekey.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "test/http/curl.h"
#include "test/support/sandbox.h"

namespace sidekey::test {

// A line for each row, with `|` between its cells.
inline Lines ask_duckdb(const std::string& sql) {
  const Outcome outcome =
      run_program({needed_program("duckdb"), "-init", "/dev/null", "-list", "-noheader", "-c",
                   "SET autoinstall_known_extensions = false; " + sql});
  INFO(sql << '\n' << outcome.err);
  REQUIRE(outcome.status == 0);
  return split(outcome.out, '\n');
}

}  // namespace sidekey::test
