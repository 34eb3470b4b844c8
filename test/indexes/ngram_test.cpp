// What is particular to NGRAM. The property tests and the fuzzers take it from the registry.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <random>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

struct SearchCost {
  int64_t matches;
  double share_of_stripes;
};

SearchCost search(const Sandbox& box, const std::string& where) {
  const Outcome outcome =
      box.run({"query", "t", "--where", where, "--count", "--stats", "--format=jsonl"});
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const boost::json::value stats = Outcome{.out = outcome.err}.rows().back();
  return {.matches = outcome.rows().at(0).at("count").as_int64(),
          .share_of_stripes = stats.at("stripes_read").to_number<double>() /
                              stats.at("stripes_total").to_number<double>()};
}

}  // namespace

TEST_CASE("among a million log messages, a search for part of one id reads under 5% of stripes") {
  std::mt19937_64 random(15);
  std::string csv = "message\n";
  Lines ids;
  for (size_t row = 0; row < 1'000'000; ++row) {
    const uint64_t high = random();
    const std::string id = fmt::format("{:016x}{:016x}", high, random());
    csv += fmt::format("GET /orders took {} ms for request {}\n", random() % 500, id);
    if (row % 100'000 == 77'777) ids.push_back(id);
  }
  const Sandbox box;
  box.load_csv("t", csv);
  box.ok({"shell", "-e", "CREATE INDEX words USING NGRAM ON t (message)"});

  for (size_t start = 0; const std::string& id : ids) {
    const std::string part = id.substr(start += 2, 8);
    int64_t holders = 0;
    for (size_t at = csv.find(part); at != std::string::npos; at = csv.find(part, at + 1))
      ++holders;
    const SearchCost cost = search(box, "message LIKE '%" + part + "%'");
    CAPTURE(part);
    CHECK(cost.matches == holders);
    CHECK(cost.share_of_stripes < 0.05);
  }
}

TEST_CASE("an NGRAM index narrows by every fixed part of a pattern, and by AND and OR") {
  std::string csv = "v\n";
  for (const char* text : {"Disk FULL on node-7", "timeout après 30s", "ok"})
    for (int row = 0; row < 1024; ++row) csv += fmt::format("{}\n", text);
  const Sandbox box;
  box.load_csv("t", csv);
  box.ok({"shell", "-e", "CREATE INDEX words USING NGRAM ON t (v) WITH (ngram.length = 8)"});
  for (const auto& [where, stripes_matching, stripes_read] :
       std::vector<std::tuple<std::string, int, int>>{
           {"v LIKE '%FULL on node%'", 1, 1},
           {"v LIKE '%full on node%'", 0, 1},
           {"v LIKE '%meout apr_s 30s'", 1, 1},
           {"v LIKE '%on node%timeout%'", 0, 0},
           {"v LIKE '%on node%' OR v LIKE '%timeout%'", 2, 2},
           {"v LIKE '%on node%' AND v != 'x'", 1, 1},
           {"v LIKE '%on node%' OR v = 'ok'", 2, 3},
           {"v NOT LIKE '%on node%'", 2, 3},
           {"v LIKE '%ok%'", 1, 3}}) {
    CAPTURE(where);
    const SearchCost cost = search(box, where);
    CHECK(cost.matches == stripes_matching * 1024);
    CHECK(std::lround(cost.share_of_stripes * 3) == stripes_read);
  }
  box.ok({"verify", "t"});
}

TEST_CASE("an NGRAM index takes only text, also when its column is retyped") {
  const Sandbox box;
  box.load_csv("t", "n,s\n1,2\n", {"--types", "s=STRING"});
  check_failure(box.run({"shell", "-e", "CREATE INDEX i USING NGRAM ON t (n)"}), 1,
                {"needs a column of text", "LONG"});
  check_failure(
      box.run({"shell", "-e", "CREATE INDEX i USING NGRAM ON t (s) WITH (ngram.length = 2)"}), 1,
      {"from 3 to 8"});
  box.ok({"shell", "-e", "CREATE INDEX i USING NGRAM ON t (s)"});
  const std::string before = box.state();
  check_failure(box.run({"retype", "t", "s=LONG"}), 1, {"'i' needs a column of text"});
  CHECK(box.state() == before);
}

}  // namespace sidekey::test
