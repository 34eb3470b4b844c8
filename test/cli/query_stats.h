#pragma once

#include <boost/json/parse.hpp>
#include <catch2/catch_test_macros.hpp>

#include "test/support/sandbox.h"

namespace sidekey::test {

// A number from the --stats of a query that must succeed.
inline uint64_t query_stat(const Cli& cli, const Words& query, const std::string& name) {
  const Outcome outcome = cli.run(Words{"query", "--stats"} + query);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return boost::json::parse(split(outcome.err, '\n').back()).at(name).to_number<uint64_t>();
}

}  // namespace sidekey::test
