// Files of other programs that are easy to misread, each with the answer that its writer gives.
#include <boost/json/serialize.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/values/every_index.h"

namespace sidekey::test {
namespace {

namespace json = boost::json;

bool is_text_file(std::string_view path) {
  return path.contains(".csv") || path.ends_with(".tsv") || path.ends_with(".json");
}

// Returns how many indexes served it.
size_t check_case(const std::string& verb, const json::object& asked) {
  const Sandbox box;
  const std::string column(asked.at("column").as_string());
  std::string where(asked.at("where").is_null() ? "" : asked.at("where").as_string());
  // Only Spark's catalog knew that this column was a CHAR(5). The file calls it a STRING, and Spark
  // too reads its spaces as part of the value. written_test.cpp has a file that says CHAR.
  if (asked.at("path") == "char-padding.orc") where = "c = 'ab   '";
  const Outcome made =
      box.run({verb, "t", shared_data("misread/" + std::string(asked.at("path").as_string()))});
  // Only the file whose quotes could be read in two ways is refused.
  if (asked.at("path") == "bare-quotes.tsv") {
    REQUIRE(asked.contains("or_refused"));
    check_failure(made, 1, {"line 2", "--quote none"});
    box.ok({verb, "t", shared_data("misread/bare-quotes.tsv"), "--quote=none"});
  } else {
    INFO(made.err);
    REQUIRE(made.status == 0);
  }

  std::vector<json::value> rows;
  for (const json::value& cell : asked.at("expect").as_array())
    rows.emplace_back(json::object{{column, cell}});
  const Lines expected = sorted_cells(rows, column);
  const Words query{"t", "--columns", column, "--where", where};
  CHECK(sorted_cells(box.rows(Words{"query", "--no-index"} + query), column) == expected);

  size_t served = 0;
  const std::string tested = where.empty() ? column : where.substr(0, where.find(' '));
  for (const std::string& index : build_every_index(box, "t", tested, {column})) {
    CAPTURE(index);
    const auto found = rows_through(box, query, index);
    if (found) CHECK(sorted_cells(*found, column) == expected);
    served += found ? 1 : 0;
  }
  box.ok({"verify", "t"});
  return served;
}

}  // namespace

TEST_CASE("each misread file gives its writer's answer, by a scan and through each index") {
  const std::string verb = GENERATE("load", "attach");
  size_t cases = 0;
  for (const json::value& line :
       Outcome{.out = read_file(shared_data("misread/cases.jsonl"))}.rows()) {
    if (verb == "attach" && is_text_file(line.at("path").as_string())) continue;
    INFO(verb << ' ' << json::serialize(line));
    const size_t served = check_case(verb, line.as_object());
    const std::string where = json::serialize(line.at("where"));
    // Every kind finds one value. Only text that is compared by value has no order to look in.
    if (where.contains(" = ")) CHECK(served == 6);
    CHECK(served >= 2);
    ++cases;
  }
  CHECK(cases >= 23);
}

}  // namespace sidekey::test
