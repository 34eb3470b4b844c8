// What a query prints holds the same values for whoever reads it next.
#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>
#include <optional>

#include "test/http/curl.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

using namespace std::string_literals;
using Text = std::optional<std::string>;

const std::vector<Text> awkward_texts{
    std::nullopt, "",     " ",      " both ",     "\"", "a\"b\"",  "\"a\"", "a,b",
    "a;b|c\td",   "a\nb", "a\r\nb", "\r",         "\n", "007",     "1e3",   "12",
    "-0",         "NaN",  "NULL",   "null",       "NA", "\\N",     "true",  "2024-01-02",
    "=1+1",       "# no", "\\xFF",  "\\u005CxFF", "\\", "\x1B[2J", "é€😀",  "\xEF\xBB\xBFmark",
    "{\"a\":1}"};

struct TypedColumn {
  std::string name;
  std::string type;
  Lines values;  // As we print them.
};

const std::vector<TypedColumn> typed_columns{
    {"d", "DOUBLE", {"NaN", "Infinity", "-Infinity", "-0", "0.1", "1e+300", "5e-324", "3"}},
    {"f", "FLOAT", {"0.1", "NaN", "1.6777216e+07"}},
    {"l", "LONG", {"-9223372036854775808", "9223372036854775807"}},
    {"w", "DECIMAL(38,10)", {"-9999999999999999999999999999.9999999999", "0.1000000000"}},
    {"y", "BOOLEAN", {"true", "false"}},
    {"day", "DATE", {"0001-01-01", "2024-02-29"}},
    {"t", "TIMESTAMP", {"1969-12-31 23:59:59.999999"}},
};

std::string hex(std::string_view bytes, std::string_view mark = "") {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{}{:02X}", mark, static_cast<uint8_t>(byte));
  return digits;
}

Text typed_cell(const TypedColumn& column, size_t row) {
  return row < column.values.size() ? Text(column.values[row]) : std::nullopt;
}

// Tables with the same columns. The first is filled by `put`, so no file's reader has a say in it.
class Tables : public Sandbox {
 public:
  explicit Tables(const std::vector<Text>& texts) {
    std::string keys;
    std::string script;
    for (size_t row = 0; row < texts.size(); ++row) {
      keys += std::to_string(row) + std::string(typed_columns.size() + 1, ',') + '\n';
      if (const Text& text = texts[row])
        script += fmt::format("put 'source', '{}', 'cf:s', \"{}\"\n", row, hex(*text, "\\x"));
      for (const TypedColumn& column : typed_columns)
        if (const Text cell = typed_cell(column, row))
          script += fmt::format("put 'source', '{}', 'cf:{}', '{}'\n", row, column.name, *cell);
    }
    std::string header = "id,s";
    for (const TypedColumn& column : typed_columns) {
      header += "," + column.name;
      types += fmt::format(",{}={}", column.name, column.type);
    }
    load_csv("source", header + "\n" + keys, {"--key=id", types});
    ok({"shell", write_file(*this / "script", script)});
  }

  [[nodiscard]] std::string save(const std::string& format, const Words& options = {}) const {
    const Outcome outcome = run(Words{"query", "source", "--format", format} + options);
    REQUIRE(outcome.status == 0);
    return write_file(*this / ("saved." + format), outcome.out);
  }

  // HBase's way of printing shares no code with the formats under test.
  [[nodiscard]] Lines cells(const std::string& table) const {
    Lines lines = split(run({"shell", "-e", fmt::format("scan '{}'", table)}).out, '\n');
    for (std::string& line : lines)
      if (const size_t time = line.find("timestamp="); time != std::string::npos)
        line.erase(time, line.find(',', time) - time);
    return lines;
  }

  std::string types = "--types=id=LONG,s=STRING";
};

// Its lines, with NULL for a missing cell.
Lines ask_duckdb(const std::string& sql) {
  const Outcome outcome =
      run_program({needed_program("duckdb"), "-init", "/dev/null", "-list", "-noheader", "-c",
                   "SET autoinstall_known_extensions = false; " + sql});
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return split(outcome.out, '\n');
}

std::string duckdb_reader(const std::string& path, const std::string& columns) {
  return path.ends_with(".csv")
             ? fmt::format(
                   "read_csv('{}', auto_detect = false, header = true, escape = '\"', "
                   "allow_quoted_nulls = false, columns = {{{}}})",
                   path, columns)
             : fmt::format("read_json('{}', columns = {{{}}})", path, columns);
}

Lines hex_lines(const std::vector<Text>& texts) {
  Lines lines;
  for (const Text& text : texts) lines.push_back(text ? "x" + hex(*text) : "NULL");
  return lines;
}

}  // namespace

TEST_CASE("CSV and JSON Lines output loads as the same cells") {
  const Tables tables(awkward_texts);
  const Lines cells = tables.cells("source");
  REQUIRE(cells.size() > 2 * awkward_texts.size());
  for (const std::string format : {"csv", "jsonl"}) {
    INFO(format);
    tables.ok({"load", format, tables.save(format), "--key=id", tables.types});
    check_same_lines(tables.cells(format), cells);
  }
}

TEST_CASE("output with bytes that are not UTF-8 loads as the same bytes") {
  const Tables tables(
      {"\xFF", "\\xFF", "\\\xFF", "caf\xE9, \"\xC3\"", "\\u005CxFF", "é\x80", "\0"s});
  for (const std::string format : {"csv", "jsonl"}) {
    INFO(format);
    tables.ok({"load", format, tables.save(format), "--key=id", tables.types, "--encoding=bytes"});
    check_same_lines(tables.cells(format), tables.cells("source"));
  }
  const auto rows = tables.rows({"query", "source", "--where", "id = 2"});
  CHECK(rows.at(0).at("s") == "\\\\xFF");
}

TEST_CASE("output of one column keeps its missing cells") {
  const std::vector<Text> texts{std::nullopt, "a", "", std::nullopt, " ", "b", std::nullopt};
  const Tables tables(texts);
  const auto rows = tables.rows({"query", "source", "--columns=s"});
  REQUIRE(rows.size() == texts.size());
  for (const std::string format : {"csv", "jsonl"}) {
    INFO(format);
    const std::string path = tables.save(format, {"--columns=s"});
    tables.ok(Words{"load", format, path} +
              (format == "csv" ? Words{"--empty-rows=keep"} : Words()));
    CHECK(tables.rows({"query", format}) == rows);
    CHECK(ask_duckdb("SELECT 'x' || hex(s) FROM " + duckdb_reader(path, "s: 'VARCHAR'")) ==
          hex_lines(texts));
  }
}

TEST_CASE("DuckDB reads CSV and JSON Lines output as the same values") {
  const Tables tables(awkward_texts);
  for (const std::string format : {"csv", "jsonl"}) {
    INFO(format);
    std::string columns = "id: 'BIGINT', s: 'VARCHAR'";
    Lines tests;
    for (const TypedColumn& column : typed_columns) {
      // DuckDB reads a JSON number with a fraction through a double.
      const std::string type = format == "jsonl" && column.name == "w" ? "DOUBLE" : column.type;
      columns += fmt::format(", {}: '{}'", column.name, type);
      tests.push_back(fmt::format("{} IS NOT DISTINCT FROM CAST(['{}'][id + 1] AS {})", column.name,
                                  fmt::join(column.values, "', '"), type));
    }
    const std::string reader = duckdb_reader(tables.save(format), columns);
    CHECK(ask_duckdb(fmt::format("SELECT 'x' || hex(s) FROM {} ORDER BY id", reader)) ==
          hex_lines(awkward_texts));
    CHECK(ask_duckdb(
              fmt::format("SELECT count(*) FROM {} WHERE {}", reader, fmt::join(tests, " AND "))) ==
          Lines{std::to_string(awkward_texts.size())});
  }
}

}  // namespace sidekey::test
