#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "formats/input/inference.h"
#include "shared/model/hbase_bytes.h"
#include "test/support/parquet.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

std::string text_of(const boost::json::value& value) {
  return value.is_string() ? std::string(value.as_string()) : boost::json::serialize(value);
}

std::string table_as_csv(const Sandbox& sandbox, const std::string& table) {
  return sandbox.run({"query", table, "--format=csv"}).out;
}

Lines loaded_types(const Sandbox& sandbox, const Words& arguments) {
  Lines types;
  for (const auto& column : sandbox.rows(Words{"load"} + arguments))
    types.push_back(text_of(column.at("type")));
  return types;
}

std::vector<std::filesystem::path> samples(const std::string& format) {
  std::vector<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::directory_iterator(shared_data("formats/" + format)))
    if (file.path().extension() == "." + format) paths.push_back(file.path());
  REQUIRE(paths.size() >= 10);
  return paths;
}

bool is_same_cell(const boost::json::value& found, const Text& arrows, const std::string& type) {
  if (found.is_null() || !arrows) return found.is_null() && !arrows;
  if (type == "float") return static_cast<float>(found.to_number<double>()) == std::stof(*arrows);
  if (found.is_number()) return found.to_number<double>() == std::stod(*arrows);
  if (type.starts_with("timestamp")) return *arrows == text_of(found) + ".000000000";
  // Arrow has no JSON form for a nested value.
  if (type.contains('<')) return boost::json::parse(text_of(found)).is_structured();
  return *arrows == (type == "binary" ? expand_escapes(text_of(found)).bytes : text_of(found));
}

}  // namespace

TEST_CASE("inference picks a type only if it prints every cell as written") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "STRING"},
      {"0|-5|9223372036854775807|-9223372036854775808", "LONG"},
      {"1|9223372036854775808", "STRING"},
      {"1234567890123456789012345", "STRING"},
      {"501|00501", "STRING"},
      {"1|+1", "STRING"},
      {"1| 1", "STRING"},
      {"1|0E0", "STRING"},
      {"1|1.", "STRING"},
      {"1|2.5|-0.125|NaN", "DOUBLE"},
      {"0.5|9007199254740993", "STRING"},
      {"1.10|1.9", "STRING"},
      {"1.10|-0.05|2.00", "DECIMAL(18,2)"},
      {"1.10|-0.00", "STRING"},
      {"1.2.3", "STRING"},
      {"2024-02-29|0001-01-01", "DATE"},
      {"2024-02-29|2023-02-29", "STRING"},
      {"2024-02-29 23:59:59|1969-12-31 00:00:00.25", "TIMESTAMP"},
      {"2024-02-29|2024-02-29 10:00:00", "STRING"},
      {"true|false", "BOOLEAN"},
      {"true|1", "STRING"},
  };
  for (const auto& [cells, type] : cases) {
    // Merging stands for cells that lie in different files.
    TypeEvidence whole;
    TypeEvidence merged;
    for (const std::string& cell : split(cells, '|')) {
      whole.add(cell);
      TypeEvidence part;
      part.add(cell);
      merged.merge(part);
    }
    CAPTURE(cells);
    CHECK(type_name(whole.type()) == type);
    CHECK(type_name(merged.type()) == type);
  }
}

TEST_CASE("files are joined by column name, and the last of a repeated key can be kept") {
  const Sandbox sandbox;
  const std::string first =
      write_file(sandbox / "a.csv",
                 "\xEF\xBB\xBFid;n;note\r\n2;NA;\"NA\"\r\n1;5;\"\"\r\n3;1;5\" \"old\"\r\n\r\n");
  const std::string second = write_file(sandbox / "b.tsv", "n\tid\n2.5\t3\n");
  CHECK(loaded_types(sandbox, {"t", first, second, "--key=id", "--null=NA",
                               "--on-duplicate=last"}) == Lines{"LONG", "DOUBLE", "STRING"});
  CHECK(table_as_csv(sandbox, "t") == "id,n,note\n1,5,\"\"\n2,,NA\n3,2.5,\n");
}

TEST_CASE("a table without rows can be indexed, verified and queried") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "a,b\n");
  sandbox.ok({"build", "t", "i=>cf:[a]"});
  sandbox.ok({"verify", "t"});
  sandbox.check_exact({"t", "--where", "a = 'x'"}, "i", {});
}

TEST_CASE("zip codes and airports read back as they were written") {
  const Sandbox sandbox;
  for (const auto& [table, key] : {std::pair("zipcodes", "zip_code"), {"airports", "iata"}}) {
    const std::string path = shared_data(std::string(table) + ".csv");
    const Lines types = loaded_types(sandbox, {table, path, "--key", key});
    CHECK(types.at(0) == "STRING");
    CHECK(std::ranges::count(types, "DOUBLE") == 2);
    check_same_lines(split(table_as_csv(sandbox, table), '\n'), split(read_file(path), '\n'));
  }
}

TEST_CASE("the csv-spectrum files load as their authors expect") {
  const Sandbox sandbox;
  for (std::filesystem::path path : samples("csv")) {
    const std::string table = path.stem();
    CAPTURE(table);
    sandbox.ok({"load", table, path});
    boost::json::array found;
    for (auto& row : sandbox.rows({"query", table})) {
      for (auto& cell : row.as_object()) cell.value() = text_of(cell.value());
      found.push_back(row);
    }
    CHECK(found == boost::json::parse(read_file(path.replace_extension(".json"))));
  }
}

TEST_CASE("the parquet-testing files load and attach with the cells that Arrow reads") {
  const std::string verb = GENERATE("load", "attach");
  const Sandbox sandbox;
  for (const std::filesystem::path& path : samples("parquet")) {
    const std::string table = path.stem();
    sandbox.ok({verb, table, path});
    const auto rows = sandbox.rows({"query", table});
    for (const auto& [name, type, cells] : read_parquet(path)) {
      CAPTURE(verb, table, name, type);
      REQUIRE(rows.size() == cells.size());
      size_t differing = 0;
      for (size_t row = 0; row < rows.size(); ++row)
        if (!is_same_cell(rows[row].at(name), cells[row], type)) ++differing;
      CHECK(differing == 0);
    }
  }
  CHECK(sandbox.rows({"query", "list_columns"}).at(1).at("int64_list") == "[null,1]");
  CHECK(sandbox.rows({"query", "nested_maps.snappy"}).at(0).at("a") ==
        R"({"a":{"1":true,"2":false}})");
}

}  // namespace sidekey::test
