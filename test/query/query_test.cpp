#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <set>

#include "shared/expression/text_match.h"
#include "test/support/sandbox.h"

namespace sidekey::test {

TEST_CASE("conditions that trip planners give each matching row once") {
  struct Row {
    std::optional<int> a;
    int b;
    int c;
  };
  std::vector<Row> rows;
  std::string csv = "a,b,c\n";
  // 10,000 rows share a = 4, which is also a split key.
  for (int i = 0; i < 12'000; ++i) {
    Row row{.a = i % 6 == 0 ? i / 6 % 8 : 4, .b = i % 5, .c = i % 7};
    if (row.a == 7) row.a.reset();
    csv += fmt::format("{},{},{}\n", row.a ? std::to_string(*row.a) : "", row.b, row.c);
    rows.push_back(row);
  }
  const Sandbox sandbox;
  sandbox.load_csv("t", csv);
  sandbox.ok({"build", "t", "abc=>cf:[a],[b],[c]", "--split-keys", R"(abc=>[\x014,\x015])"});

  const std::vector<std::pair<std::string, std::function<bool(Row)>>> cases{
      {"a != 4", [](Row row) { return row.a && row.a != 4; }},
      {"NOT (a >= 2)", [](Row row) { return row.a && row.a < 2; }},
      {"NOT (a = 4 AND b < 4)", [](Row row) { return (row.a && row.a != 4) || row.b == 4; }},
      {"a NOT IN (4, 1) OR a IS NULL", [](Row row) { return row.a != 4 && row.a != 1; }},
      {"a < 5 OR a > 3", [](Row row) { return row.a.has_value(); }},
      {"a < 2 OR a <= 1 OR a = 0", [](Row row) { return row.a && row.a < 2; }},
      {"a IN (1, 1)", [](Row row) { return row.a == 1; }},
      {"a = 4 AND c = 3", [](Row row) { return row.a == 4 && row.c == 3; }},
      {"a = 4 AND b > 2 AND c = 3", [](Row row) { return row.a == 4 && row.b > 2 && row.c == 3; }},
      {"a = 1 AND b = 2 OR a = 2 AND b = 1",
       [](Row row) { return (row.a == 1 && row.b == 2) || (row.a == 2 && row.b == 1); }},
      {"a IS NULL AND b = 2", [](Row row) { return !row.a && row.b == 2; }},
      {"a >= 4", [](Row row) { return row.a >= 4; }},
      {"a > 4", [](Row row) { return row.a > 4; }},
  };
  for (const auto& [where, holds] : cases) {
    Lines expected;
    for (size_t i = 0; i < rows.size(); ++i)
      if (holds(rows[i])) expected.push_back(std::to_string(i + 1));
    REQUIRE(!expected.empty());
    sandbox.check_exact({"t", "--where", where, "--columns", "_row"}, "abc", expected);
  }
}

TEST_CASE("text that is no number is unknown when compared with one") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "q\n007\n7\n8\nNaN\ninf\n");
  sandbox.ok({"build", "t", "number=>cf:[q->DOUBLE]#text=>cf:[q]"});
  for (const std::string index : {"number", "text"}) {
    sandbox.check_exact({"t", "--where", "q = 7"}, index, {"007", "7"});
    sandbox.check_exact({"t", "--where", "NOT q <= 7"}, index, {"8"});
    sandbox.check_exact({"t", "--where", "q = 'NaN' OR q = '7'"}, index, {"NaN", "7"});
  }
}

TEST_CASE("a column can be asked for by the name that its header gave it") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "a:b,x y,cf:z\n1,2,3\n4,5,6\n");
  CHECK(sandbox.answer({"t", "--columns", "cf:z,x y,a:b", "--where", R"("cf:z" = 6 AND "x y" = 5)"},
                       "") == Lines{"6,5,4"});
}

TEST_CASE("an answer of many pages holds each row once") {
  // The keys alone fill more than one call's fetch, and the rows many pages of 2 MiB.
  constexpr int row_count = 45'000;
  const std::string padding(750, 'k');
  std::string csv = "id,n\n";
  Lines expected;
  for (int i = 0; i < row_count; ++i) {
    const int n = i * 7919 % row_count;
    const std::string line = fmt::format("{:05}{},{}", i, padding, n);
    csv += line + '\n';
    if (n >= 100) expected.push_back(line);
  }
  const Sandbox sandbox;
  sandbox.load_csv("t", csv, {"--key", "id", "--types", "n=DECIMAL(38,0)"});
  sandbox.ok({"build", "t", "covered=>cf:[n]#bare=>cf:[n]", "--covered", "covered=>cf:[id]"});
  for (const std::string& partitions : sandbox.shown("t", "partitions")) CHECK(partitions != "1");

  const Words query{"t", "--where", "n >= 100"};
  sandbox.check_exact(query, "covered", expected);
  check_same_lines(sandbox.answer(query + Words{"--use-index=bare"}, "bare"), expected);

  const Lines some = sandbox.answer(query + Words{"--use-index=bare", "--limit=20000"}, "bare");
  CHECK(some.size() == 20'000);
  CHECK(std::set(some.begin(), some.end()).size() == some.size());
}

TEST_CASE("LIKE takes % for any text and _ for one character") {
  const std::vector<std::tuple<std::string, std::string, bool>> cases{
      {"", "", true},           {"", "%%", true},         {"", "_", false},
      {"a", "", false},         {"abc", "abc", true},     {"abc", "ABC", false},
      {"abc", "ab", false},     {"abc", "a%", true},      {"abc", "%c", true},
      {"abc", "%b", false},     {"abc", "a_c", true},     {"abc", "a__c", false},
      {"aab", "%ab", true},     {"abab", "%ab%ab", true}, {"aba", "ab%ba", false},
      {"é", "_", true},         {"é", "__", false},       {"aé😀b", "%_😀_", true},
      {"\xFF\xFF", "__", true}, {"a%b", "a%b", true},     {"a.c", "a.*", false},
  };
  for (const auto& [text, pattern, matches] : cases) {
    CAPTURE(text, pattern);
    CHECK(like(text, pattern) == matches);
  }
}

}  // namespace sidekey::test
