// The files in test/values/written give what their writers read back from them.
#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

std::string written(const std::string& name) { return source_path("test/values/written/" + name); }

}  // namespace

TEST_CASE("a file of another program has its writer's types, cells and counts") {
  const std::string file =
      GENERATE("spark-los-angeles.orc", "spark-gmt8.orc", "spark-char.orc",
               "spark-legacy-int96-los-angeles.parquet", "pyarrow-int96.parquet",
               "pyarrow-nanosecond-durations.parquet");
  const std::string verb = GENERATE("load", "attach");
  CAPTURE(file, verb);
  const Sandbox box;
  const std::string described = box.run({verb, "t", written(file), "--format=csv"}).out;
  const auto rows = box.rows({"query", "t"});

  for (const std::string& line : split(read_file(written(file + ".jsonl")), '\n')) {
    if (line.empty()) continue;
    const boost::json::value column = boost::json::parse(line);
    const std::string name(column.at("name").as_string());
    CAPTURE(name);
    CHECK(
        described.contains(fmt::format("\n{},{}\n", name, column.at("kind").as_string().c_str())));
    REQUIRE(rows.size() == column.at("cells").as_array().size());
    for (const boost::json::value& row : rows)
      CHECK(row.at(name) == column.at("cells").at(row.at("id").to_number<size_t>()));

    // One process answers all of a column's conditions.
    std::string statements;
    std::string counts;
    for (const auto& [condition, count] : column.at("counts").as_object()) {
      statements +=
          fmt::format("SELECT count(*) FROM t WHERE {} {};", name, std::string_view(condition));
      counts += fmt::format("count\n{}\n", count.as_int64());
    }
    CHECK(box.run({"shell", "--format=csv", "-e", statements}).out == counts);
  }
}

TEST_CASE("a missing array of fixed size does not shift the rows after it") {
  const Sandbox box;
  box.ok({"attach", "t", written("duckdb-null-array.parquet")});
  CHECK(box.run({"query", "t", "--columns=id,pair", "--format=csv"}).out ==
        "id,pair\n0,\"[1,2]\"\n1,\n2,\"[3,4]\"\n");
}

}  // namespace sidekey::test
