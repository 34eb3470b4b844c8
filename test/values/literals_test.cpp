#include "test/cli/shell_script.h"
#include "test/values/every_index.h"

namespace sidekey::test {
namespace {

// The ids of the rows that match, with commas between them.
std::string ids_where(const Cli& cli, const std::string& where) {
  std::string ids;
  for (const std::string& id :
       sorted_cells(cli.rows({"query", "t", "--columns=id", "--where", where}), "id"))
    ids += (ids.empty() ? "" : ",") + id;
  return ids;
}

void check_conditions(const Cli& cli,
                      const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [where, ids] : cases) {
    CAPTURE(where);
    CHECK(ids_where(cli, where) == ids);
  }
}

}  // namespace

TEST_CASE("a literal takes the type of the column beside it") {
  const Sandbox box;
  box.load_csv("t",
               "id,f,n,wall,instant,clock,span,u,b\n"
               "1,1.1,2,2024-01-01 00:00:00,2024-01-01T08:00:00+08:00,09:30:00,1 month,"
               "3F2A8C1E-5B7D-4E90-A1C3-9D8E7F6A5B4C,a\\x00\\xFF\n"
               "2,500.2,3,2024-01-01 08:00:00,2024-01-01T08:00:00Z,09:30:00.5,P1DT2H,"
               "00000000000000000000000000000001,ab\n",
               {"--types=f=FLOAT,n=INTEGER,span=INTERVAL,u=UUID,b=BINARY"});
  check_conditions(box, {{"f = 1.1", "1"},
                         {"f <= 500.2", "1,2"},
                         {"f > 500.2", ""},
                         {"f < 1e39", "1,2"},
                         {"n > 2.5", "2"},
                         {"n < 4294967296", "1,2"},
                         {"wall = '2024-01-01 08:00:00+08'", "1"},
                         {"wall = TIMESTAMPTZ '2024-01-01T00:00-0800'", "2"},
                         {"instant = '2024-01-01'", "1"},
                         {"instant > TIMESTAMP WITH TIME ZONE '2024-01-01 00:00:00Z'", "2"},
                         {"clock = '09:30'", "1"},
                         {"clock > TIME '09:30:00.0000001'", "2"},
                         {"span = '30 days'", "1"},
                         {"span = INTERVAL 26 HOURS", "2"},
                         {"span < INTERVAL '2' DAY", "2"},
                         {"span = INTERVAL '1 02:00' DAY TO MINUTE", "2"},
                         {"span = '1 days 02:00:00'", "2"},
                         {"u = '3f2a8c1e-5b7d-4e90-a1c3-9d8e7f6a5b4c'", "1"},
                         {"u < UUID '{10000000-0000-0000-0000-000000000000}'", "2"},
                         {"b = X'6100ff'", "1"},
                         {"b = 'ab'", "2"},
                         {R"(b LIKE 'a\x00%')", "1"}});
  CHECK(
      script_output(box, "SELECT instant, span, u, b FROM t WHERE id = 1") ==
      Lines{"instant,span,u,b",
            R"(2024-01-01 00:00:00+00:00,1 month,3f2a8c1e-5b7d-4e90-a1c3-9d8e7f6a5b4c,a\x00\xFF)"});
  for (const char* where :
       {"u = 'no'", "span = 5", "clock = '25:00'", "b = 5", "wall = DATE 'x'", "b = X'1'"})
    CHECK(box.run({"query", "t", "--where", where}).status == 1);
}

TEST_CASE("a typed literal beside a STRING compares by value, and other text is unknown") {
  const Sandbox box;
  box.load_csv("t",
               "id,s\n1,True\n2,false\n3,2024-01-31T12:00:00+05:00\n4,2024-01-31\n5,01/15/2024\n"
               "6,soon\n7,\n8,9 minutes\n",
               {"--types=s=STRING"});
  const auto check = [&] {
    check_conditions(box, {{"s = true", "1"},
                           {"s != true", "2"},
                           {"NOT s = false", "1"},
                           {"s = 'true'", ""},
                           {"s < TIMESTAMP '2024-01-31 07:00:01'", "3,4,5"},
                           {"s IN (DATE '2024-01-31', DATE '2024-01-15', true)", "1,4,5"},
                           {"s < INTERVAL '10 minutes'", "8"},
                           {"s = X'736F6F6E'", "6"}});
  };
  check();
  build_every_index(box, "t", "s", {"id"});
  check();

  // Read either way, this one is after 2023. But it may or may not be in January.
  run_script(box, "INSERT INTO t (id, s) VALUES (9, '01/02/2024')");
  CHECK(ids_where(box, "s > DATE '2023-12-31'") == "3,4,5,9");
  check_failure(box.run({"query", "t", "--where", "s < DATE '2024-02-01'"}), 1,
                {"'01/02/2024'", "--date-order"});
}

TEST_CASE("an unquoted name matches in any letter case, unless that is ambiguous") {
  const Sandbox box;
  box.load_csv("Sales", "UserId,ab,AB\n7,1,2\n");
  CHECK(script_output(box, "SELECT userid, AB FROM sales WHERE USERID = 7 AND ab = 1") ==
        Lines{"UserId,AB", "7,2"});
  run_script(
      box,
      "INSERT INTO SALES (userID) VALUES (8); CREATE INDEX Users USING BLOOM ON sales (USERID);"
      "UPDATE INDEX users ON SALES; DROP INDEX USERS");
  CHECK(box.answer({"Sales", "--columns=userid", "--where=userid = 8"}, "") == Lines{"8"});
  check_failure(try_script(box, "SELECT * FROM Sales WHERE Ab = 1"), 1,
                {"ambiguous", "cf:ab", "cf:AB"});
  check_failure(try_script(box, R"(SELECT * FROM Sales WHERE "userid" = 7)"), 1, {"no column"});
  check_failure(try_script(box, R"(SELECT "userid" FROM Sales)"), 1, {"no column"});
  check_failure(try_script(box, R"(SELECT * FROM "sales")"), 1, {"no table"});

  // HBase's qualifiers in other letters are other qualifiers.
  run_script(box, "create 'h', 'f'; put 'h', 'r', 'f:city', 'Oslo'");
  CHECK(script_output(box, "SELECT CITY FROM h WHERE City = 'Oslo'") == Lines{"city", "Oslo"});
  run_script(box, "put 'h', 'r', 'f:City', 'Lima'");
  CHECK(script_output(box, "SELECT city, City FROM h") == Lines{"city,City", "Oslo,Lima"});
}

}  // namespace sidekey::test
