// A value means what its writer meant: whatever sidekey prints for a cell finds that cell, and an
// export gives another reader the same value of the same type.
#include <fmt/ranges.h>

#include <boost/json/parse.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>
#include <regex>

#include "test/cli/shell_script.h"
#include "test/support/duckdb.h"
#include "test/values/every_index.h"
#include "test/values/random_values.h"

namespace sidekey::test {
namespace {

constexpr size_t row_count = 40;
using Printed = std::map<size_t, std::string>;  // By id; without missing cells.

// Has DuckDB write the rows, with their number as `id`.
std::string write_with_duckdb(const Sandbox& box, const std::vector<RandomColumn>& columns) {
  Lines rows;
  Lines names{"id"};
  for (const RandomColumn& column : columns) names.push_back(column.name);
  for (size_t row = 0; row < row_count; ++row) {
    Lines cells{std::to_string(row)};
    for (const RandomColumn& column : columns)
      cells.push_back(fmt::format("CAST({} AS {})", column.values[row], column.duckdb_type));
    rows.push_back(fmt::format("({})", fmt::join(cells, ",")));
  }
  const std::string path = box / "written.parquet";
  ask_duckdb(fmt::format("COPY (FROM (VALUES {}) AS t({})) TO '{}'", fmt::join(rows, ","),
                         fmt::join(names, ","), path));
  return path;
}

Printed read_csv(std::string_view text) {
  Printed cells;
  for (text.remove_prefix(text.find('\n') + 1); !text.empty(); text.remove_prefix(1)) {
    const size_t id = std::stoul(std::string(text.substr(0, text.find(','))));
    text.remove_prefix(text.find(',') + 1);
    for (bool quoted = false; quoted || text[0] != '\n'; text.remove_prefix(1)) {
      std::string& cell = cells[id];
      if (quoted && text.starts_with("\"\""))
        text.remove_prefix(1), cell += '"';
      else if (text[0] == '"')
        quoted = !quoted;
      else
        cell += text[0];
    }
  }
  return cells;
}

Printed read_json_lines(const std::string& text) {
  Printed cells;
  for (const std::string& line : split(text, '\n')) {
    const size_t start = line.find(':', line.find(',')) + 1;
    const std::string cell = line.substr(start, line.size() - start - 1);
    if (cell != "null")
      cells[std::stoul(line.substr(line.find(':') + 1))] =
          cell.starts_with('"') ? std::string(boost::json::parse(cell).as_string()) : cell;
  }
  return cells;
}

// A table shows empty text as it does a missing cell.
Printed read_table(const std::string& text, bool is_number) {
  constexpr size_t cell_start = 4;
  Printed cells;
  for (const std::string& line : split(text.substr(text.find('\n') + 1), '\n'))
    if (line.size() > cell_start)
      cells[std::stoul(line)] = line.substr(is_number ? line.rfind(' ') + 1 : cell_start);
  return cells;
}

Printed print_column(const Cli& cli, const RandomColumn& column, const std::string& format) {
  const Outcome outcome =
      cli.run({"query", "t", "--columns=id," + column.name, "--format", format});
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  if (format == "jsonl") return read_json_lines(outcome.out);
  static const std::regex numbers("BYTE|SHORT|INTEGER|LONG|FLOAT|DOUBLE|DECIMAL.*");
  if (format == "table") return read_table(outcome.out, std::regex_match(column.type, numbers));
  Printed cells = read_csv(outcome.out);
  // What a spreadsheet shows, once it has taken the mark that keeps text from being a formula.
  static const std::regex guarded("((^|[;\n])[ \"]*)'([=+@-])");
  if (format == "spreadsheet")
    for (auto& [id, cell] : cells) cell = std::regex_replace(cell, guarded, "$1$3");
  return cells;
}

// Where a format has escaped control characters, only a BINARY literal takes those escapes.
std::string as_literal(const std::string& printed, bool has_escapes) {
  return (has_escapes ? "BINARY '" : "'") + std::regex_replace(printed, std::regex("'"), "''") +
         "'";
}

void check_printed_forms(const Sandbox& box, const RandomColumn& column) {
  std::string script;
  Lines expected;
  for (const std::string format : {"table", "csv", "jsonl", "spreadsheet"}) {
    const Printed cells = print_column(box, column, format);
    CHECK(cells.size() >= row_count - 2);
    for (const auto& [id, printed] : cells) {
      // The shell takes CR LF in a script for the end of a line, so these go by the command line.
      if (printed.contains("\r\n")) {
        const std::string where =
            fmt::format("{} = {} AND id = {}", column.name, as_literal(printed, false), id);
        CHECK(box.rows({"query", "t", "--where", where}).size() == 1);
        continue;
      }
      const bool escaped = column.type == "STRING" && format != "csv" && format != "jsonl";
      script += fmt::format("SELECT id FROM t WHERE {} = {} AND id = {};\n", column.name,
                            as_literal(printed, escaped), id);
      expected.append_range(Lines{"id", std::to_string(id)});
    }
  }
  const Outcome found = box.run({"shell", "--format=csv", write_file(box / "script", script)});
  INFO(found.err);
  CHECK(split(found.out, '\n') == expected);
}

// Each of these finds, through every kind of index, the rows that DuckDB holds to be equal.
void check_lookups(const Sandbox& box, const RandomColumn& column, const std::string& written) {
  const Printed cells = print_column(box, column, "csv");
  Lines literals;
  for (const size_t id : {2, 3, 20, 30}) literals.push_back(as_literal(cells.at(id), false));
  Lines expected =
      ask_duckdb(fmt::format("SELECT id FROM '{0}' WHERE list_contains((SELECT list({1}) FROM "
                             "'{0}' WHERE id IN (2, 3, 20, 30)), {1})",
                             written, column.name));
  std::ranges::sort(expected);
  const Words query{"t", "--columns=id", "--where",
                    fmt::format("{} IN ({})", column.name, fmt::join(literals, ", "))};
  for (const std::string& index : build_every_index(box, "t", column.name, {"id"})) {
    CAPTURE(index);
    CHECK(sorted_cells(rows_through(box, query, index).value_or(std::vector<boost::json::value>()),
                       "id") == expected);
  }
}

void check_export(const std::vector<RandomColumn>& columns, const std::string& folder,
                  const std::string& written) {
  Lines tests;
  Lines expected;
  for (const RandomColumn& column : columns) {
    tests.push_back(fmt::format(
        "SELECT typeof(any_value(e.{0})), count(*) FILTER (e.{0} IS NOT DISTINCT FROM w.{0}) "
        "FROM '{1}/*.parquet' e JOIN '{2}' w USING (id)",
        column.name, folder, written));
    expected.push_back(fmt::format("{}|{}", column.duckdb_type, row_count));
  }
  CHECK(ask_duckdb(fmt::to_string(fmt::join(tests, ";"))) == expected);
}

}  // namespace

TEST_CASE("every type's printed forms find their cells, and its export is what was written") {
  const auto [verb, seed] = GENERATE(table<std::string, uint64_t>({{"load", 1}, {"attach", 2}}));
  CAPTURE(verb, seed);
  std::mt19937_64 random(seed);
  const std::vector<RandomColumn> columns = random_columns(row_count, random);
  const Sandbox box;
  const std::string written = write_with_duckdb(box, columns);
  const auto types = box.rows({verb, "t", written});
  Lines names{"id"};
  Lines copied{"id"};
  for (size_t i = 0; i < columns.size(); ++i) {
    CAPTURE(columns[i].type);
    CHECK(types.at(i + 1).at("type").as_string() == columns[i].type);
    check_printed_forms(box, columns[i]);
    names.push_back(columns[i].name);
    if (columns[i].type != "INTERVAL") copied.push_back(columns[i].name);
  }

  box.ok({"build", "t", "all=>[id]", "--covered-all=all=>true"});
  box.ok({"export", "t", "all", box / "global", "--as=parquet"});
  check_export(columns, box / "global", written);
  // A table index's files are copied as they lie, unless it has an INTERVAL.
  for (const Lines& held : {names, copied}) {
    const std::string index = fmt::format("of_{}", held.size());
    box.ok({"build", "t", index, "--table-index", fmt::to_string(fmt::join(held, ","))});
    box.ok({"export", "t", index, box / index});
    std::vector<RandomColumn> exported = columns;
    std::erase_if(exported, [&](const RandomColumn& each) {
      return !std::ranges::contains(held, each.name);
    });
    check_export(exported, box / index, written);
  }

  for (const RandomColumn& column : columns) {
    CAPTURE(column.type);
    check_lookups(box, column, written);
  }
  box.ok({"verify", "t"});
}

TEST_CASE("the types that DuckDB cannot write are found by their printed forms too") {
  std::mt19937_64 random(3);
  std::string csv = "id,letter,clock,instant,span\n";
  constexpr std::array letters{"a", "'", "\\", "é", "😀", "\x01"};
  for (size_t id = 0; id < row_count; ++id)
    csv += fmt::format("{},{},23:59:59.{:09},{}-03-01T23:59:59.{:09}-05:30,{} months {} ns\n", id,
                       letters.at(id % letters.size()), random() % 1'000'000'000,
                       1678 + (random() % 584), random() % 1'000'000'000,
                       static_cast<int8_t>(random()),
                       static_cast<int64_t>(random()) >> (random() % 64));
  const Sandbox box;
  box.load_csv("t", csv,
               {"--types=letter=CHAR,clock=TIME(9),instant=TIMESTAMPTZ(9),span=INTERVAL"});
  check_printed_forms(box, {.name = "letter", .type = "STRING"});
  check_printed_forms(box, {.name = "clock"});
  check_printed_forms(box, {.name = "instant"});
  check_printed_forms(box, {.name = "span"});

  // A table index keeps an INTERVAL whole, though Parquet's own type could not.
  box.ok({"build", "t", "spans", "--table-index=id,span", "--sort-by=span"});
  box.check_exact({"t", "--columns=id,span"}, "spans",
                  box.answer({"t", "--columns=id,span", "--no-index"}, ""));
  check_failure(box.run({"export", "t", "spans", box / "out"}), 1,
                {"'span'", "whole milliseconds"});
}

TEST_CASE("negative intervals are exported as DuckDB reads them") {
  const Sandbox box;
  const Lines spans{"-5 seconds", "-1 year 3 days", "-36 hours", "1 month -00:00:00.001"};
  box.load_csv("t", fmt::format("span\n{}\n", fmt::join(spans, "\n")), {"--types=span=INTERVAL"});
  box.ok({"build", "t", "i=>[span]"});
  box.ok({"export", "t", "i", box / "out", "--as=parquet"});
  CHECK(
      ask_duckdb(fmt::format(
          "SELECT epoch_ms(span) = epoch_ms((['{}'])[_row::INTEGER]::INTERVAL) FROM '{}/*.parquet'",
          fmt::join(spans, "', '"), box / "out")) == Lines(spans.size(), "true"));
}

}  // namespace sidekey::test
