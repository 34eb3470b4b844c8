#include "client/advice/recommend.h"

#include <boost/json/parse.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>

#include "cli/advice_commands.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

// Runs a recommendation's command as a user would, in a shell.
void accept(const boost::json::value& advice) {
  const std::string folder = std::filesystem::path(binary_path()).parent_path();
  const Outcome outcome =
      run_program({"bash", "-c",
                   R"(PATH="$0:$PATH"; )" + std::string(advice.at("command").as_string()), folder});
  CAPTURE(advice, outcome.err);
  REQUIRE(outcome.status == 0);
}

struct Cost {
  uint64_t bytes_read = 0;
  Lines rows;
};

Cost cost_of(const Sandbox& box, const std::vector<Words>& queries) {
  Cost cost;
  for (const Words& query : queries) {
    const Outcome outcome = box.run(Words{"query", "--stats", "--format", "csv"} + query);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    cost.bytes_read +=
        boost::json::parse(split(outcome.err, '\n').back()).at("bytes_read").to_number<uint64_t>();
    cost.rows.append_range(split(outcome.out, '\n'));
  }
  return cost;
}

}  // namespace

TEST_CASE("accepting the top recommendation makes slow queries read under a tenth of the bytes") {
  const Sandbox box;
  box.ok({"load", "flights", shared_data("flights.csv.gz"), "--key",
          "year,month,day,carrier,flight,origin"});
  const std::vector<std::vector<Words>> workloads{
      {{"flights", "--where", "tailnum = 'N14228' AND month >= 6", "--columns", "dest,dep_delay"},
       {"flights", "--where", "tailnum IN ('N24211', 'N619AA')", "--columns", "arr_delay"}},
      {{"flights", "--where", "dep_delay > 400"},
       {"flights", "--where", "dep_delay BETWEEN 300 AND 310"}},
      {{"flights", "--where", "dest = 'IAH'", "--columns", "air_time,arr_time"},
       {"flights", "--where", "dest = 'MSY'", "--columns", "air_time,arr_time"}},
  };
  for (const std::vector<Words>& queries : workloads) {
    const Cost before = cost_of(box, queries);
    const auto advice = box.rows({"recommend", "flights"});
    REQUIRE(advice.size() == 1);
    CAPTURE(advice[0]);
    CHECK(advice[0].at("queries") == queries.size());
    accept(advice[0]);
    const Cost after = cost_of(box, queries);
    CHECK(after.bytes_read * 10 < before.bytes_read);
    check_same_lines(after.rows, before.rows);
  }
  CHECK(box.rows({"recommend", "flights"}).empty());
  CHECK(run_program({"grep", "-rl", "N14228", box / "data/log", box / "data/store/snapshots"})
            .out.empty());
}

TEST_CASE("queries that match many rows are advised a table index, which cannot be edited") {
  const Sandbox box;
  box.ok({"load", "flights", shared_data("flights.csv.gz")});
  const std::vector<Words> queries{
      {"flights", "--where", "carrier = 'AA'", "--columns", "tailnum,dep_time,arr_time"}};
  const Cost before = cost_of(box, queries);
  const auto advice = box.rows({"recommend", "flights"}).at(0);
  CHECK(advice.at("kind") == "table");
  CHECK(advice.at("sort_by") == "carrier");
  accept(advice);
  const Cost after = cost_of(box, queries);
  CHECK(after.bytes_read * 2 < before.bytes_read);
  check_same_lines(after.rows, before.rows);
  CHECK(box.rows({"recommend", "flights"}).empty());
  check_failure(box.run({"build", "flights", "by_carrier", "--table-index", "dest", "--replace"}),
                1, {"recommended"});
}

TEST_CASE("a table index is advised a ShardBy column only if the profile shows it to spread well") {
  const auto [cardinality, ending] = GENERATE(table<uint64_t, std::string>(
      {{0, "--shards 1"}, {3, "--shards 1"}, {900, R"(--shard-by '"a,b"')"}}));
  const ColumnDef column{.name = "cf:a,b"};
  const Table large{.name = "t",
                    .schema = {.families = {{.name = "cf"}}, .columns = {column, {.name = "cf:c"}}},
                    .layers = {{.rows = 9'000'000, .files = {{.bytes = 90'000'000}}}}};
  TableInsight insight{.usage = {.shapes = {{.shape = {.equal = {column.name}, .output = {"cf:c"}},
                                             .queries = 1,
                                             .bytes_read = 90'000'000,
                                             .rows_matched = 100'000}}}};
  if (cardinality > 0)
    insight.profile = {
        .rows = 9'000'000,
        .columns = {{.column = column, .present = 9'000'000, .cardinality = cardinality}}};
  CHECK(advice_as_commands()(large, recommend(large, insight).at(0)) ==
        R"(sidekey build t by_ab --table-index '"a,b",c' --sort-by '"a,b"' )" + ending +
            " --recommended");
}

TEST_CASE("a recommended command carries odd names through a shell") {
  const std::string table = GENERATE("it's $(echo a) `b` *", "--odd");
  std::string csv = "\"a \"\"b\"\"]#'$HOME,\",\"caf\u00e9;\\\"\n";
  for (uint64_t row = 0; row < 50'000; ++row)
    csv += fmt::format("{},{}\n", row * 7919 % 50'021, row * row);
  const Sandbox box;
  const auto run = [&](const Words& words) {
    Outcome outcome =
        Sidekey(words + Words{"--data", box / "data", "--format", "jsonl", "--", table}).wait();
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.rows();
  };
  REQUIRE(Sidekey({"load", "--data", box / "data", "--", table, write_file(box / "odd.csv", csv)})
              .wait()
              .status == 0);
  const Words query{"query", "--where", R"("a ""b""]#'$HOME," = 7919)", "--columns",
                    "\"caf\u00e9;\\\""};
  run(query);
  accept(run({"recommend"}).at(0));

  const auto unused = run({"recommend"}).at(0);
  CHECK(unused.at("action") == "drop");
  CHECK(run(query).size() == 1);
  CHECK(run({"show"}).at(0).at("hits") == 1);
  CHECK(run({"recommend"}).empty());

  accept(unused);
  CHECK(run({"show"}).empty());
}

}  // namespace sidekey::test
