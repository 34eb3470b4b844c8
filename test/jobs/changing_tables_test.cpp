// Loads into tables that exist, ImportTsv files, and retype.
#include <fmt/format.h>

#include "test/cli/shell_script.h"

namespace sidekey::test {
namespace {

Lines contents(const Sandbox& sandbox, const std::string& table) {
  return script_output(sandbox, "SELECT * FROM " + table);
}

Outcome try_load(const Sandbox& sandbox, std::string_view text, const Words& options) {
  return sandbox.run(Words{"load", "t", write_file(sandbox / "more.csv", text)} + options);
}

const std::string import_columns = "--columns=cf:n,HBASE_ROW_KEY,g:name";
const std::string binary_rows = "\\x00\\x00\\x00\\x05\tr1\tann\n\\xFF\\xFF\\xFF\\xFE\tr2\t\n";

}  // namespace

TEST_CASE("a later load merges cell by cell, whatever its columns and their order") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "id,n,city\n1,10,Oslo\n2,20,Lima\n", {"--key=id"});
  sandbox.ok({"build", "t", "i=>cf:[city]", "--covered-all", "i=>true"});
  sandbox.load_csv("t", "note,city,id\nx,,1\n,Rome,2\ny,Oslo,3\n");
  sandbox.load_csv("t", "id,n\n");

  CHECK(contents(sandbox, "t") ==
        Lines{"id,n,city,note", "1,10,Oslo,x", "2,20,Rome,", "3,,Oslo,y"});
  sandbox.check_exact({"t", "--where=city <> 'Rome'"}, "i", {"1,10,Oslo,x", "3,,Oslo,y"});

  sandbox.load_csv("t", "id,city\n2,Oslo\n", {"--replace"});
  sandbox.check_exact({"t", "--where=city = 'Oslo'"}, "i", {"2,,Oslo,"});
  sandbox.ok({"verify", "t"});
}

TEST_CASE("numbered rows are appended or replaced only when the load says which") {
  const Sandbox sandbox;
  const auto rows = [&] { return script_output(sandbox, "SELECT _row, a FROM t"); };
  sandbox.load_csv("t", "a\nx\ny\n");
  check_failure(try_load(sandbox, "a\nz\n", {}), 1, {"--append", "--replace"});
  sandbox.load_csv("t", "a\nz\n", {"--append"});
  CHECK(rows() == Lines{"_row,a", "1,x", "2,y", "3,z"});
  sandbox.load_csv("t", "a\nw\n", {"--replace"});
  sandbox.load_csv("t", "a\nv\n", {"--append"});
  CHECK(rows() == Lines{"_row,a", "1,w", "2,v"});
}

TEST_CASE("a load or write that does not suit the table or a kept-up index changes nothing") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "id,n,city\n1,10,Oslo\n", {"--key=id"});
  sandbox.ok({"build", "t", "small=>cf:[n->BYTE]#by_city=>cf:[city]"});
  const std::string before = sandbox.state();
  const std::string long_city(9000, 'x');

  for (const auto& [csv, options, mentions] : std::vector<std::tuple<std::string, Words, Words>>{
           {"id,n\n2,5\n3,abc\n", {}, {"line 3", "'abc'", "LONG"}},
           {"n\n5\n", {}, {"lacks the key column 'id'"}},
           {"id,n\n2,5\n", {"--key=n"}, {"differs from the table's key"}},
           {"id,n\n2,5\n", {"--types=n=STRING"}, {"retype"}},
           {"id,n,new\n2,5,x\n3,300,x\n", {}, {"'small'", "'300'"}},
           {"id,n\n3,300\n", {"--replace"}, {"'small'", "'300'"}},
           {"id,city\n2," + long_city + "\n", {}, {"'by_city'"}},
           {"2\t5\n", {"--columns=HBASE_ROW_KEY,cf:n"}, {"plain text"}}}) {
    INFO(csv.substr(0, 40));
    check_failure(try_load(sandbox, csv, options), 1, mentions);
  }
  for (const auto& [statement, mention] : std::vector<std::pair<std::string, std::string>>{
           {"put 't','1','cf:n','300'", "'small'"},
           {"put 't','1','cf:city','" + long_city + "'", "'by_city'"},
           {"INSERT INTO t (id, n) VALUES (2, 5), (3, 300)", "'small'"},
           {"put 't','1','cf:id','2'", "row key"},
           {"put 't','1','cf:new','2'", "no column"}}) {
    INFO(statement.substr(0, 40));
    check_failure(try_script(sandbox, statement), 1, {mention});
  }
  CHECK(sandbox.state() == before);
  CHECK(contents(sandbox, "t") == Lines{"id,n,city", "1,10,Oslo"});
}

TEST_CASE("a created table takes a file once it is told the key and the family") {
  const Sandbox sandbox;
  run_script(sandbox, "create 't','f','g'; put 't','007','f:a','put'");
  const std::string csv = "id,n\n007,1\n8,2\n";
  check_failure(try_load(sandbox, csv, {"--key=id"}), 1, {"--family"});
  check_failure(try_load(sandbox, csv, {"--family=g"}), 1, {"--key"});
  sandbox.load_csv("t", csv, {"--key=id", "--family=g"});
  run_script(sandbox, "put 't','8','g:n','any text'");
  CHECK(contents(sandbox, "t") == Lines{"_row,f:a,g:id,g:n", "007,put,007,1", "8,,8,any text"});
}

TEST_CASE("ImportTsv files have no header and no quoting, and an empty field makes a cell") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "007\tr1\t\"ann\n\tr2\t\n1,5\tr3\t\n", {import_columns});
  sandbox.load_csv("t", "\tr4\t\n", {import_columns});
  CHECK(script_output(sandbox,
                      "put 't','r3','g:other','x'; scan 't', {STOPROW => 'r4'}; count 't'") ==
        Lines{"ROW COLUMN+CELL", " r1 column=cf:n, timestamp=T, value=007",
              " r1 column=g:name, timestamp=T, value=\"ann", " r2 column=cf:n, timestamp=T, value=",
              " r2 column=g:name, timestamp=T, value=", " r3 column=cf:n, timestamp=T, value=1,5",
              " r3 column=g:name, timestamp=T, value=", " r3 column=g:other, timestamp=T, value=x",
              "3 row(s)", "4 row(s)"});
  check_failure(try_load(sandbox, "a\n", {"--columns=cf:a"}), 2, {"HBASE_ROW_KEY"});
  check_failure(try_load(sandbox, "a\t1\n", {"--columns=HBASE_ROW_KEY,HBASE_TS_KEY"}), 2,
                {"HBASE_TS_KEY"});
}

TEST_CASE("cells are read in Bytes.toBytes form only with --binary, by a load or by retype") {
  const Sandbox sandbox;
  const Lines converted{"_row,cf:n,g:name", "r1,5,ann", R"(r2,-2,"")"};
  const Words typed{import_columns, "--types=cf:n=INTEGER"};
  check_failure(try_load(sandbox, binary_rows, typed), 1, {"no INTEGER"});
  sandbox.load_csv("loaded", binary_rows, typed + Words{"--binary"});
  CHECK(contents(sandbox, "loaded") == converted);

  sandbox.load_csv("t", binary_rows, {import_columns});
  run_script(sandbox, R"(put 't','r1','cf:n',"\x00\x00\x00\x05")");
  check_failure(sandbox.run({"retype", "t", "cf:n=INTEGER"}), 1, {"'r1'", "no INTEGER"});
  check_failure(sandbox.run({"retype", "t", "cf:n=LONG", "--binary"}), 1, {"Bytes.toBytes"});
  sandbox.ok({"retype", "t", "cf:n=INTEGER", "--binary"});
  CHECK(contents(sandbox, "t") == converted);
}

TEST_CASE("retype converts every column or none, and an index follows the new type") {
  const Sandbox sandbox;
  std::string csv = "id,n,day\n";
  for (int i = 0; i < 5000; ++i) csv += fmt::format("r{},{},{}\n", i, i, i == 4321 ? "soon" : "");
  sandbox.load_csv("t", csv, {"--key=id", "--types=n=STRING"});
  sandbox.ok({"build", "t", "i=>cf:[n]"});
  const Words query{"t", "--where=n > '997' AND n < '9990'", "--count"};
  const std::string before = sandbox.state();

  check_failure(sandbox.run({"retype", "t", "n=LONG,day=DATE"}), 1, {"'r4321'", "'soon'"});
  check_failure(sandbox.run({"retype", "t", "id=LONG"}), 1, {"row key"});
  check_failure(sandbox.run({"retype", "t", "absent=LONG"}), 1, {"absent"});
  CHECK(sandbox.state() == before);
  sandbox.check_exact(query, "i", {"2"});

  run_script(sandbox, "put 't','r4321','cf:day','2024-02-29'");
  sandbox.ok({"retype", "t", "n=LONG,day=DATE"});
  CHECK(sandbox.shown("t", "columns") == Lines{"cf:[n->LONG]"});
  CHECK(sandbox.shown("t", "entries") == Lines{"5000"});
  sandbox.check_exact(query, "i", {"4002"});
  sandbox.ok({"verify", "t"});
}

TEST_CASE("retype refuses cells that would no longer fit a kept-up index") {
  const Sandbox sandbox;
  run_script(sandbox, "create 't','f'; put 't','r','f:n','12'");
  sandbox.ok({"build", "t", "i=>f:[n->BYTE]"});
  const std::string before = sandbox.state();
  check_failure(sandbox.run({"retype", "t", "n=SHORT", "--binary"}), 1, {"'12594'", "no BYTE"});
  CHECK(sandbox.state() == before);
  sandbox.ok({"retype", "t", "n=SHORT"});
  sandbox.check_exact({"t", "--where=n = 12"}, "i", {"r,12"});
}

TEST_CASE("a loaded table gains a second family, and an index spans both") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "id,a\n1,x\n2,x\n3,y\n", {"--key=id"});
  REQUIRE(try_load(sandbox, "b,id\n7,1\n8,2\n7,4\n", {"--family=g"}).status == 0);
  CHECK(contents(sandbox, "t") == Lines{"cf:id,cf:a,g:b", "1,x,7", "2,x,8", "3,y,", "4,,7"});
  sandbox.ok({"build", "t", "i=>cf:[a];g:[b]"});
  sandbox.check_exact({"t", "--where", "a = 'x' AND b = 7"}, "i", {"1,x,7"});
}

TEST_CASE("an index is rebuilt by itself after its table is replaced") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "id,a\n1,x\n", {"--key=id"});
  sandbox.ok({"build", "t", "i=>cf:[a]"});
  REQUIRE(try_load(sandbox, "id,a\n2,y\n3,z\n", {"--replace"}).status == 0);
  CHECK(sandbox.shown("t", "entries") == Lines{"2"});
}

TEST_CASE("a scan that threads share merges overlapping layers, each row once") {
  const Sandbox sandbox;
  constexpr int rows = 350'000;
  std::string first = "id,n\n";
  std::string second = "id,n\n";
  Lines expected;
  for (int id = 0; id < rows + 1000; ++id) {
    const bool changed = id % 7 == 0 || id >= rows;
    if (id < rows) first += fmt::format("{},{}\n", id, id % 100);
    if (changed) second += fmt::format("{},{}\n", id, id % 50);
    if (id % (changed ? 50 : 100) == 3) expected.push_back(fmt::format("{},3", id));
  }
  sandbox.load_csv("t", first, {"--key=id"});
  sandbox.ok({"build", "t", "i=>cf:[n]"});
  REQUIRE(try_load(sandbox, second, {}).status == 0);
  REQUIRE(sandbox.rows({"tables"}).at(0).at("layers") == 2);
  sandbox.check_exact({"t", "--where", "n = 3"}, "i", expected);
  CHECK(script_output(sandbox, "SELECT count(*) FROM t") == Lines{"count", "351000"});
}

TEST_CASE("a text row key compares with a number as any other text does") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "id\n9\n010\n100\nx\n", {"--key=id"});
  CHECK(script_output(sandbox, "SELECT id FROM t WHERE _row <= 10") == Lines{"id", "010", "9"});
}

}  // namespace sidekey::test
