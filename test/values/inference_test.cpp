// The types that a load gives text, as programs print it.
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

struct Inferred {
  Lines written;
  std::string type;
  Lines printed;  // Empty where they stay as written.
};

Lines printed_rows(const Sandbox& box, const std::string& table) { return box.answer({table}, ""); }

Outcome try_load(const Sandbox& box, const std::string& name, std::string_view text,
                 const Words& options = {}) {
  return box.run(Words{"load", name, write_file(box / name, text), "--format=csv"} + options);
}

}  // namespace

TEST_CASE("inference knows how programs print, loses nothing, and notes text that looks typed") {
  const std::vector<Inferred> columns{
      {{"True", "FALSE", "true"}, "BOOLEAN", {"true", "false", "true"}},
      {{"12.0", "12.25", "5e-05"}, "DOUBLE", {"12", "12.25", "0.00005"}},
      {{"1.0E10", "nan", "-inf"}, "DOUBLE", {"10000000000", "NaN", "-Infinity"}},
      {{"1e16", "4.9E-324", "-0.0"}, "DOUBLE", {"1e+16", "5e-324", "-0"}},
      {{"12.0", "13.5", "14.0"}, "DECIMAL(18,1)"},
      {{"2024-01-31T10:00:00", "2024-01-31 10:00:00.500", "2024-01-31T10:01"},
       "TIMESTAMP",
       {"2024-01-31 10:00:00", "2024-01-31 10:00:00.5", "2024-01-31 10:01:00"}},
      {{"2024-01-31 10:00:00", "2024-01-31 10:00:00.000000001", "2024-01-31 11:00:00"},
       "TIMESTAMP(9)"},
      {{"2024-01-31T10:00:00Z", "2024-01-31 12:00:00+05", "2024-01-31T10:00:00.000-0130"},
       "TIMESTAMPTZ",
       {"2024-01-31 10:00:00+00:00", "2024-01-31 07:00:00+00:00", "2024-01-31 11:30:00+00:00"}},
      {{"09:30:00", "09:30:00.250", "23:59:59"}, "TIME", {"09:30:00", "09:30:00.25", "23:59:59"}},
      {{"00501", "501", "7"}, "STRING"},
      {{"1.10", "1.9", "2"}, "STRING"},
      {{"1E3", "2.5", "0E0"}, "STRING"},
      {{"9007199254740993", "0.5", "1"}, "STRING"},
      {{"2024-01-31T10:00:00Z", "2024-01-31T10:00:00", "2024-01-31T10:00:00Z"}, "STRING"},
      {{"9999-01-31 10:00:00", "2024-01-31 10:00:00.000000001", "2024-01-31 10:00:00"}, "STRING"},
      {{"N/A", "N/A", "5"}, "STRING"},
      {{"unknown", "True", "False"}, "STRING"},
      {{"never", "31/01/2024", "Jan 5 2024"}, "STRING"},
      {Lines(3, "3f2a8c1e-5b7d-4e90-a1c3-9d8e7f6a5b4c"), "STRING"},
  };
  const Sandbox box;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto& [written, type, printed] = columns[i];
    CAPTURE(written);
    const std::string name = fmt::format("t{}.csv", i);
    const Outcome loaded = try_load(box, name, fmt::format("c\n{}\n", fmt::join(written, "\n")));
    INFO(loaded.err);
    CHECK(loaded.out.ends_with(type.contains(',') ? "\"" + type + "\"\n" : "," + type + "\n"));
    CHECK(printed_rows(box, name) == (printed.empty() ? written : printed));
    CHECK(loaded.err.contains("Column 'c' is a STRING, since") == (type == "STRING"));
  }
  CHECK_FALSE(try_load(box, "words.csv", "c\nOslo\nLima\nN/A\n7\n").err.contains("STRING"));
}

TEST_CASE("JSON strings are times where they are written as times, and never numbers") {
  const Sandbox box;
  const Outcome loaded =
      try_load(box, "t.jsonl", R"({"at":"2024-01-31T10:00:00.000+01:00","n":"5"})");
  CHECK(loaded.out == "column,type\nat,TIMESTAMPTZ\nn,STRING\n");
  CHECK(loaded.err.contains("Column 'n' is a STRING"));
  CHECK(printed_rows(box, "t.jsonl") == Lines{"2024-01-31 09:00:00+00:00,5"});
}

TEST_CASE("a quoted empty field is a missing cell only where its writer had no other way") {
  const Sandbox box;
  const auto loaded = [&](const std::string& name, std::string_view csv) {
    const Outcome outcome = try_load(box, name, csv);
    REQUIRE(outcome.status == 0);
    return printed_rows(box, name) + Lines{split(outcome.out, '\n').at(1)};
  };
  CHECK(loaded("all", "\"n\",\"s\"\n\"5\",\"\"\n\"\",\"x\"\n") == Lines{"5,", ",x", "n,LONG"});
  CHECK(loaded("text", "\"n\",\"s\"\n5,\"\"\n\"\",\"x\"\n") == Lines{"5,\"\"", ",x", "n,LONG"});
  CHECK(loaded("some", "\"n\",\"s\"\n\"5\",\n\"\",\"x\"\n") == Lines{"5,", "\"\",x", "n,STRING"});
  CHECK(loaded("few", "n,s\n5,\"\"\n\"\",x\n") == Lines{"5,\"\"", "\"\",x", "n,STRING"});
}

TEST_CASE("an option says what quotes mean, and a file that could mean two things asks for it") {
  const Sandbox box;
  const std::string either = "id\tt\n1\t\"a\n2\tb\"\n";
  check_failure(try_load(box, "t.tsv", either), 1, {"line 2", "--quote none", "--quote double"});
  try_load(box, "none.tsv", either, {"--quote=none"});
  CHECK(printed_rows(box, "none.tsv") == Lines{R"(1,"""a")", R"(2,"b""")"});
  try_load(box, "double.tsv", either, {"--quote=double"});
  CHECK(box.rows({"query", "double.tsv"}).at(0).at("t") == "a\n2\tb");
  try_load(box, "plain.tsv", "id\tt\n1\t\"a\nb\"\n");
  CHECK(box.rows({"query", "plain.tsv"}).at(0).at("t") == "a\nb");

  const std::string sparks =
      "id,t\n"
      R"(1,"say \"a\\b\", \n")"
      "\n";
  check_failure(try_load(box, "t.csv", sparks), 1, {"--quote backslash"});
  try_load(box, "spark.csv", sparks, {"--quote=backslash"});
  CHECK(box.rows({"query", "spark.csv"}).at(0).at("t") == R"(say "a\b", \n)");
}

TEST_CASE("a JSON array of objects loads, however it is laid out") {
  const Sandbox box;
  std::string many = "\xEF\xBB\xBF \r\n[";
  constexpr size_t count = 30'000;
  for (size_t id = 0; id < count; ++id)
    many +=
        fmt::format(R"({}{{"id": {}, "s": "],\"}}{{\\", "n": [{{"a": [1]}}],{}"pad": "{:40}"}})",
                    id == 0 ? "" : ",", id, id % 2 == 0 ? "\n  " : "", "");
  REQUIRE(try_load(box, "many.json", many + "\n]\n", {"--key=id"}).status == 0);
  const auto rows = box.rows({"query", "many.json", "--columns=s,n"});
  REQUIRE(rows.size() == count);
  CHECK(std::cmp_equal(std::ranges::count(rows, rows[0]), count));
  CHECK(rows[0].at("s") == R"(],"}{\)");
  CHECK(rows[0].at("n") == R"([{"a":[1]}])");

  for (const auto& [text, mention] : std::vector<std::pair<std::string, std::string>>{
           {R"([{"a":1},{"a":2})", "cut short"},
           {R"([{"a":1},7])", "element 2"},
           {R"([{"a":1},])", "in place of an element"},
           {R"([{"a":1} {"a":2}])", "element 1"},
           {"[{\"a\":1}]\n[{\"a\":2}]", "is followed by"}})
    check_failure(try_load(box, "bad.json", text), 1, {mention});
}

TEST_CASE("compressed streams that lie end to end all load, though one is empty") {
  const Sandbox box;
  const std::string path = box / "t.csv.gz";
  REQUIRE(run_program({"sh", "-c",
                       R"((printf 'id\n1\n' | gzip; : | gzip; printf '2\n' | gzip) >"$0")", path})
              .status == 0);
  box.ok({"load", "t", path});
  CHECK(printed_rows(box, "t") == Lines{"1", "2"});
  const std::string whole = read_file(path);
  check_failure(try_load(box, "cut.csv.gz", whole.substr(0, whole.size() - 5)), 1, {"Truncated"});
}

}  // namespace sidekey::test
