// Files as people save them.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "test/cluster/test_cluster.h"
#include "test/support/parquet.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

struct Form {
  std::string name;  // Of the file, and of its table.
  std::string text;
  Words options;
  Words mentions;  // Of a form that is refused without its options.
};

std::string as_csv(const Cli& cli, const std::string& table) {
  return cli.run({"query", table, "--format=csv"}).out;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// Every form must give the types and the rows of `clean`.
void check_forms(const std::string& clean, const Words& common, const std::vector<Form>& forms) {
  const Sandbox sandbox;
  const auto load = [&](const std::string& name, const std::string& text, const Words& options) {
    return sandbox.run(Words{"load", name, write_file(sandbox / name, text)} + common + options);
  };
  const std::string types = load("clean.csv", clean, {}).out;
  for (const auto& [name, text, options, mentions] : forms) {
    CAPTURE(name);
    if (!mentions.empty()) check_failure(load(name, text, {}), 1, mentions);
    const Outcome outcome = load(name, text, options);
    CAPTURE(outcome.err);
    CHECK(outcome.out == types);
    CHECK(as_csv(sandbox, name) == clean);
  }
}

const std::string header = "id,city,price,day\n";
const std::string body = "1,Zürich,1234.5,2024-01-31\n2,Oslo,0.25,2024-02-03\n";
const std::string clean = header + body;
const std::string json_lines = R"({"id":1,"city":"Z\u00fcrich","price":1234.5,"day":"2024-01-31"})"
                               "\n"
                               R"({"day":"2024-02-03", "price":0.25, "id":2, "city":"Oslo"})"
                               "\n";

std::string with_dates(std::string_view first, std::string_view second) {
  return replaced(replaced(clean, "2024-01-31", first), "2024-02-03", second);
}

}  // namespace

TEST_CASE("each ordinary form of a file gives the clean file's table") {
  const std::string semicolons = replaced(clean, ",", ";");
  const std::string european = replaced(semicolons, ".", ",");
  const std::string tabs = replaced(clean, ",", "\t");
  std::string utf16 = "\xFF\xFE";
  for (const char c : replaced(tabs, "ü", "\xFC")) utf16 += {c, '\0'};
  check_forms(
      clean, {"--key=id"},
      {
          {"semicolons.csv", semicolons},
          {"bars.txt", replaced(clean, ",", "|")},
          {"sep.csv", "sep=;\n" + semicolons},
          {"windows.csv", "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n")},
          {"windows.tsv", "\xEF\xBB\xBF" + replaced(tabs, "\n", "\r\n")},
          {"mac.csv", replaced(clean, "\n", "\r")},
          {"blank.csv", "\n" + replaced(clean, "\n", "\n\n  \n") + ",,,\n,,,"},
          {"columns.csv", replaced(clean, "\n", ",,\n")},
          {"row-ends.csv", header + replaced(body, "\n", ",\n")},
          {"padded.csv", replaced(replaced(clean, ",", ", "), "Oslo", "\"Oslo\"")},
          {"names.csv", " ID ,city ,price,day \n" + body},
          {"title.csv", "Prices, by city\n\n" + semicolons},
          {"title-and-commas.csv", "Prices, by city\n\n" + european},
          {"title.tsv", "Prices\t\t\t\n" + tabs},
          {"comments.csv", "# Exported 2024\n# By hand\n" + clean},
          {"wide-comment.csv", "# a, b, c, d, e\n" + clean},
          {"even-comment.csv", "# a, b, c, d\n" + clean, {"--skip=1"}, {"--skip 0", "--skip 1"}},
          {"decimal-comma.csv", european},
          {"thousands-points.csv", replaced(european, "1234", "1.234")},
          {"thousands-spaces.csv", replaced(european, "1234", "1\u00A0234")},
          {"thousands-commas.csv", replaced(clean, "1234.5", "\"1,234.5\"")},
          {"day-first.csv", with_dates("31/01/2024", "03/02/2024")},
          {"month-first.csv", with_dates("1/31/2024", "2/3/2024")},
          {"dots.csv", with_dates("31.01.2024", "03.02.2024")},
          {"year-first.csv", with_dates("2024/01/31", "2024/02/03")},
          {"month-names.csv", with_dates("31-Jan-2024", "\"February 3, 2024\"")},
          {"plain.jsonl", json_lines},
          {"no-ending", json_lines},
          {"windows.ndjson", "\xEF\xBB\xBF" + replaced(json_lines, "\n", "\r\n\r\n")},
          {"names.jsonl", replaced(json_lines, "\"id\"", "\"ID\"")},
          {"headerless.csv", body, {"--columns=id,city,price,day"}},
          {"headerless-padded.csv", replaced(body, ",", ", "), {"--columns=id,city,price,day"}},
          {"indented", "\xEF\xBB\xBF\n  " + json_lines},
          {"ragged.csv", replaced(clean, "03\n", "03,,\n"), {"--ragged"}, {"line 3", "--ragged"}},
          {"preamble.csv", "Account,123\nPeriod,Jan\n\n" + clean},
          {"total.csv", clean + "Total,,1234.75,\n\n", {"--totals=skip"}, {"line 4", "--totals"}},
          {"groups.csv", "Place,,Offer,\n" + clean, {"--skip=1"}, {"--skip 0", "--skip 1"}},
          {"commas.tsv", clean, {"--delimiter=,"}, {"--delimiter"}},
          {"latin.csv",
           replaced(clean, "ü", "\xFC"),
           {"--encoding=windows-1252"},
           {"line 2", "--encoding"}},
          {"wide.tsv", utf16, {"--encoding=utf-16"}, {"--encoding"}},
      });
}

TEST_CASE("an ambiguous form stops the load, and the option that it names settles it") {
  check_forms("n,day,at\n1234,2024-02-01,2024-02-01 21:05:00\n", {},
              {
                  {"order.csv",
                   "n,day,at\n1234,01/02/2024,1/2/2024 9:05 PM\n",
                   {"--date-order=dmy"},
                   {"'01/02/2024'", "--date-order"}},
                  {"comma.csv",
                   "n,day,at\n\"1,234\",2024-02-01,2024-02-01 21:05:00\n",
                   {"--decimal-mark=point"},
                   {"'1,234'", "--decimal-mark"}},
                  {"point.csv",
                   "n;day;at\n1.234;2024-02-01;2024-02-01 21:05:00\n",
                   {"--decimal-mark=comma"},
                   {"'1.234'", "--decimal-mark"}},
              });
  check_forms("a\nx\n\ny\n", {"--empty-rows=keep"}, {{"kept.csv", "a\r\nx\r\n\r\ny"}});
  check_forms("a\nx\ny\n", {},
              {{"gap.csv", "a\nx\n\ny\n", {"--empty-rows=skip"}, {"line 3", "--empty-rows"}}});
}

TEST_CASE("a form that could be misread is refused, and nothing is loaded") {
  const Sandbox sandbox;
  const std::string other = write_file(sandbox / "other.csv", "id;p;day\n9;1,5;31.01.2024\n");
  for (const Form& form : std::vector<Form>{
           {"spaced-date.csv", "id,day\n1, 01/02/2024\n", {"--types=day=DATE"}, {"--date-order"}},
           {"spaced-number.csv", "id;w\n1;1,250 \n", {"--types=w=DOUBLE"}, {"--decimal-mark"}},
           {"footer.csv", "id,n\n1,5\n2,6\n\nSource: HR, Oslo, 2024\n", {}, {"line 5"}},
           {"footers.csv", "id,n\n1,5\n\nFrom: HR, Oslo, x\nBy: us, here, y\n", {}, {"--skip"}},
           {"comments.csv",
            "# From: HR, Oslo, x\n# name,city\nAnn,Oslo\nBob,Rome\n",
            {},
            {"--skip"}},
           {"shifted.csv", "id,amount,note\n1,5,\n2,1,234,\n", {}, {"line 3", "4 fields"}},
           {"pretty", "{\n  \"id\": 1,\n  \"a\": 2\n}\n", {}, {"line 1", "JSON"}},
           {"cut-array", "[\n  {\"id\": 1},\n", {}, {"array"}},
           {"us-number.csv", "id,p\n1,1.250\n", {other}, {"'1.250'", "one at a time"}},
           {"us-date.csv",
            "id,day\n1,01/02/2024\n",
            {other, "--types=p=DOUBLE"},
            {"'01/02/2024'", "one at a time"}}}) {
    CAPTURE(form.name);
    const std::string file = write_file(sandbox / form.name, form.text);
    check_failure(sandbox.run(Words{"load", "t", file} + form.options), 1, form.mentions);
  }
  CHECK(sandbox.rows({"tables"}).empty());
}

TEST_CASE("a later load cannot lose a number's zeros or digits") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "id,x\n1000,0.5\n7,0.25\n", {"--key=id"});
  const std::string before = as_csv(sandbox, "t");
  for (const std::string row :
       {"00501,1", "1E3,1", "2,9007199254740993", "2,12345678901234567.89"}) {
    CAPTURE(row);
    const std::string csv = write_file(sandbox / "next.csv", "id,x\n" + row + "\n");
    check_failure(sandbox.run({"load", "t", csv}), 1, {"would store as"});
    const Lines cells = split(row, ',');
    const std::string parquet =
        write_parquet(sandbox / "next.parquet",
                      {{.name = "id", .cells = {cells[0]}}, {.name = "x", .cells = {cells[1]}}});
    check_failure(sandbox.run({"load", "t", parquet}), 1, {"would store as"});
  }
  CHECK(as_csv(sandbox, "t") == before);
  sandbox.load_csv("t", "id,x\n1e+05,0.10000000000000001\n1.0E7,5.684341886080802E-14\n");
  CHECK(sandbox.answer({"t", "--where=id = 100000"}, "") == Lines{"100000,0.1"});
}

TEST_CASE("text that only resembles a number, a date or a title stays as it is") {
  const Sandbox sandbox;
  const std::string csv =
      "ip,phone,version,short,name\n192.168.100.200,555 123 456,2024.1.5,1/2/24,Total\n"
      "100.200.100.200,555 123 457,2024.1.6,3/4/24,\"two\nlines\"\n";
  sandbox.load_csv("t", csv);
  CHECK(as_csv(sandbox, "t") == csv);
  sandbox.load_csv("frame", ",a\nfoo,bar\nbaz,1\n");
  CHECK(as_csv(sandbox, "frame") == "column1,a\nfoo,bar\nbaz,1\n");
  sandbox.load_csv("no_rows", "Report,,\n,,\nid,name,city\n");
  CHECK(as_csv(sandbox, "no_rows") == "id,name,city\n");
}

TEST_CASE("JSON Lines keep every digit, and nested values become JSON text") {
  const Sandbox sandbox;
  const std::string file = write_file(
      sandbox / "a.jsonl",
      R"({"big":12345678901234567890123,"x":1.0,"s":"007","o":{"a":[1.10, "\"",null,{}],"b":true}})"
      "\n"
      R"({"big":1,"x":2.25,"s":"8","o":null,"late":false})");
  REQUIRE(run_program({"gzip", file}).status == 0);
  sandbox.ok({"load", "t", file + ".gz"});
  CHECK(
      sandbox.run({"query", "t", "--format=jsonl"}).out ==
      R"({"big":"12345678901234567890123","x":1,"s":"007","o":"{\"a\":[1.10,\"\\\"\",null,{}],\"b\":true}","late":null})"
      "\n"
      R"({"big":"1","x":2.25,"s":"8","o":null,"late":false})"
      "\n");
}

TEST_CASE("folders, stdin, families and short ImportTsv lines load") {
  const Sandbox sandbox;
  for (const char* month : {"1", "2"}) {
    const std::string folder = sandbox / fmt::format("in/month={}/", month);
    std::filesystem::create_directories(folder);
    write_file(folder + "part-0", fmt::format("id,g:x,y\n{0},x{0},y{0}\n", month));
    for (const char* hidden : {"_SUCCESS", ".part-0.crc"}) write_file(folder + hidden, "junk\n");
  }
  sandbox.ok({"load", "t", sandbox / "in", "--key=id", "--families=g,y=h"});
  REQUIRE(run_program({"sh", "-c", R"(printf 'Y,id\ny3,3\n' | "$0" load t - --data "$1")",
                       binary_path(), sandbox / "data"})
              .status == 0);
  CHECK(as_csv(sandbox, "t") == "cf:id,g:x,h:y,cf:month\n1,x1,y1,1\n2,x2,y2,2\n3,,y3,\n");
  write_file(sandbox / "in/README.md", "Hello\n");
  check_failure(sandbox.run({"load", "u", sandbox / "in"}), 1, {"README.md"});

  sandbox.load_csv("h", "r1\ta\nr2\tb\tc\n", {"--columns=HBASE_ROW_KEY,f:a,f:b"});
  CHECK(as_csv(sandbox, "h") == "_row,a,b\nr1,a,\nr2,b,c\n");
}

TEST_CASE("a bad row is named by file, line, column and value, or goes to the rejects") {
  const TemporaryDirectory files;
  const TestCluster cluster(Coordinators::one, /*workers=*/1);
  const Cli cli = cluster.cli();
  const std::string file =
      write_file(files / "a.csv", "n,s\n1,\"two\nlines\"\n\nx,b\n3,c\n4,d,e\n5,f\n");
  const Words load{"load", "t", file, "--types=n=LONG"};
  check_failure(cli.run(load), 1, {"line 7 of", "a.csv", "4,d,e", "--rejects"});
  check_failure(cli.run(load + Words{"--rejects", file}), 2, {"overwrite"});
  check_failure(cli.run(load + Words{"--rejects", files / "bad"}), 0, {"Loaded 3", "Rejected 2"});
  const auto rejects = Outcome{.out = read_file(files / "bad")}.rows();
  REQUIRE(rejects.size() == 2);
  CHECK((rejects[0].at("line") == 5 && rejects[0].at("column") == "n" &&
         rejects[0].at("value") == "x" && rejects[1].at("text") == "4,d,e"));
  cli.ok({"load", "t", write_file(files / "b.jsonl", R"({"n":6})"), "--append"});
  CHECK(as_csv(cli, "t") == "n,s\n1,\"two\nlines\"\n3,c\n5,f\n6,\n");
}

TEST_CASE("input past a limit is refused by that limit") {
  const Sandbox sandbox;
  const auto repeated = [](std::string_view part, size_t count) {
    std::string text;
    while (count-- > 0) text += part;
    return text;
  };
  for (const Form& form : std::vector<Form>{
           {"key.csv", "k\n" + std::string(5000, 'x'), {"--key=k"}, {"line 2", "'k'", "4096"}},
           {"line.csv", "k\n" + std::string(35 << 20, 'x'), {}, {"line 2", "32 MiB"}},
           {"columns.csv", repeated("a,", 250'001), {}, {"250000"}},
           {"deep.jsonl", "{\"a\":" + std::string(100'000, '['), {}, {"line 1", "200 deep"}},
           {"twice.jsonl", "{}\n{\"a\":1,\"a\":2}", {}, {"line 2", "'a' twice"}}}) {
    CAPTURE(form.name);
    const std::string file = write_file(sandbox / form.name, form.text);
    check_failure(sandbox.run(Words{"load", "t", file} + form.options), 1, form.mentions);
  }
  sandbox.load_csv("t", "a\n1\n");
  const std::string script = write_file(
      sandbox / "in.sql", "SELECT a FROM t WHERE a IN (1" + repeated(",1", 100'000) + ");");
  check_failure(run_program({"sh", "-c", R"("$0" shell --data "$1" < "$2")", binary_path(),
                             sandbox / "data", script}),
                1, {"at most 100000"});
}

TEST_CASE("a file that several tasks share loads whole, wherever their ranges start") {
  // With lines inside the cells that look like rows, a task's guess at its first row is wrong.
  for (const bool decoys : {false, true}) {
    CAPTURE(decoys);
    const Sandbox sandbox;
    std::string cell;
    while (cell.size() < 1500) cell += decoys ? "7,7,x\n" : "7,7,x ";
    std::string csv = "id,n,text\n";
    constexpr int rows = 24'000;
    for (int id = 1; id < rows; ++id) csv += fmt::format("{0},{0},\"{1}\"\n", id, cell);
    const auto last_line = std::ranges::count(csv, '\n') + 1;
    csv += fmt::format("{},none,x\n", rows);
    const Words load{"load", "t", write_file(sandbox / "a.csv", csv), "--key=id"};
    check_failure(sandbox.run(load + Words{"--types=n=LONG"}), 1,
                  {fmt::format("line {} of", last_line), "'n'", "'none'"});
    check_failure(sandbox.run(load), 0, {"Loaded 24000 rows", "'none'"});
    CHECK(sandbox.answer({"t", "--where=id IN (1, 23999, 24000)", "--columns=n"}, "") ==
          Lines{"1", "23999", "none"});
  }
}

TEST_CASE("rows in key order skip the sort, unless the order breaks late") {
  const Sandbox sandbox;
  std::string csv = "id\n";
  for (int id = 1; id <= 25'000; ++id) csv += fmt::format("{}\n", id);
  const auto phases = [&](const char* job) { return sandbox.run({"job", "show", job}).out; };
  sandbox.load_csv("ordered", csv, {"--key=id"});
  CHECK((phases("1").contains("copy") && !phases("1").contains("sort")));
  CHECK((as_csv(sandbox, "ordered") == csv));
  sandbox.load_csv("late", csv + "0\n", {"--key=id"});
  CHECK((phases("2").contains("copy") && phases("2").contains("sort")));
  CHECK((as_csv(sandbox, "late") == replaced(csv, "id\n", "id\n0\n")));
  const std::string file = sandbox / "ordered.csv";
  check_failure(sandbox.run({"load", "twice", file, file, "--key=id"}), 1, {"is repeated"});
}

}  // namespace sidekey::test
