#include <fmt/ranges.h>
#include <sys/stat.h>

#include <boost/json/serialize.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/cli/query_stats.h"
#include "test/cli/shell_script.h"
#include "test/cluster/test_cluster.h"
#include "test/support/duckdb.h"
#include "test/support/lake_file.h"
#include "test/support/s3_server.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

// Three rows, whose `n` counts from `first`.
std::string write_numbers(const std::string& path, size_t first, const FileLayout& layout = {}) {
  return write_lake_file(
      path, {column_of("n", "int64", 3, [&](size_t row) { return first + row; })}, layout);
}

void write_other_file(const fs::path& path, std::string_view bytes = "{}") {
  fs::create_directories(path.parent_path());
  write_file(path, bytes);
}

// Any write, rename or change of mode moves a file's change time.
Lines state_of_files(const std::string& folder) {
  Lines lines;
  for (const std::string& name : files_under(folder)) {
    struct stat status{};
    REQUIRE(::stat((fs::path(folder) / name).c_str(), &status) == 0);
    lines.push_back(fmt::format("{} {}.{}", name, status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  }
  return lines;
}

// ORC's tools print bytes as numbers, and a map as a list of its entries.
json::value as_sidekey_has_it(std::string_view column, const json::value& cell) {
  if (column == "bytes1") {
    std::string bytes;
    for (const json::value& byte : cell.as_array())
      bytes += fmt::format(R"(\x{:02X})", byte.to_number<int>());
    return json::string(bytes);
  }
  if (column != "map") return cell;
  json::object map;
  for (const json::value& entry : cell.as_array())
    map[entry.at("key").as_string()] = entry.at("value");
  return map;
}

bool is_same_row(const json::object& found, const json::object& expected) {
  return found.size() == expected.size() && std::ranges::all_of(expected, [&](const auto& member) {
           const json::value cell = as_sidekey_has_it(member.key(), member.value());
           const json::value& ours = found.at(member.key());
           return cell == (cell.is_structured() ? json::parse(ours.as_string()) : ours);
         });
}

}  // namespace

TEST_CASE("ORC's example files give their expected rows, attached and loaded") {
  const std::string verb = GENERATE("attach", "load");
  const Sandbox box;
  size_t files = 0;
  for (const auto& file : fs::directory_iterator(shared_data("formats/orc"))) {
    if (file.path().extension() != ".orc") continue;
    const std::string table = file.path().stem();
    CAPTURE(verb, table);
    box.ok({verb, table, file.path()});
    const auto found = box.rows({"query", table});
    const auto expected =
        run_program({"gzip", "-dc", shared_data("formats/orc/expected/" + table + ".jsn.gz")})
            .rows();
    REQUIRE(found.size() == expected.size());
    for (size_t row = 0; row < found.size(); ++row)
      if (!is_same_row(found[row].as_object(), expected[row].as_object()))
        FAIL(json::serialize(found[row]) << " in place of " << json::serialize(expected[row]));
    ++files;
  }
  CHECK(files == 8);
}

// load_test.cpp compares every one of these files with what Arrow reads, but for nested values.
TEST_CASE("Parquet's example files give their authors' rows, and DuckDB's nested values") {
  const std::string verb = GENERATE("attach", "load");
  CAPTURE(verb);
  const Sandbox box;
  const auto bare_lines = [](std::string csv) {
    std::erase(csv, '"');
    return split(std::string_view(csv).substr(csv.find('\n') + 1), '\n');
  };
  for (const std::string table :
       {"delta_encoding_optional_column", "delta_encoding_required_column"}) {
    const std::string start = "formats/parquet/" + table;
    box.ok({verb, table, shared_data(start + ".parquet")});
    CHECK(bare_lines(box.run({"query", table, "--format=csv"}).out) ==
          bare_lines(read_file(shared_data(start + "_expect.csv"))));
  }
  for (const auto& [table, column] :
       {std::pair<std::string, std::string>("list_columns", "int64_list"),
        {"list_columns", "utf8_list"},
        {"nested_maps.snappy", "a"},
        {"datapage_v2.snappy", "e"}}) {
    const std::string path = shared_data("formats/parquet/" + table + ".parquet");
    box.ok({verb, column, path});
    Lines found;
    for (const auto& row : box.rows({"query", column}))
      found.emplace_back(row.at(column).is_null() ? "NULL" : row.at(column).as_string().c_str());
    CHECK(found == ask_duckdb(fmt::format("SELECT to_json({}) FROM '{}'", column, path)));
  }
}

TEST_CASE("partitions become columns and prune, and hidden files are passed over") {
  const Sandbox box;
  const std::string lake = box / "lake";
  write_numbers(lake + "/city=S%C3%A3o%20Paulo%2F50%/year=2024/a.parquet", 10);
  write_numbers(lake + "/city=__HIVE_DEFAULT_PARTITION__/year=2023/000000_0", 20,
                {.format = LakeFormat::orc});
  write_lake_file(lake + "/city=a%3Db/more/b.parquet",
                  {{"note", "binary", {"x"}}, {"n", "int16", {"30"}}, {"city", "binary", {"a=b"}}});
  for (const std::string name : {"_SUCCESS", ".a.crc", "_temporary/0/c.parquet", "city=x/.hidden"})
    write_other_file(fs::path(lake) / name);
  write_other_file(lake + "/city=x/000001_0", "");

  const Outcome attached = box.run({"attach", "t", lake, "--format=csv"});
  CHECK(attached.out == "column,type\nn,LONG\nnote,STRING\ncity,STRING\nyear,LONG\n");
  CHECK(attached.err.contains("7 rows in 3 files"));
  check_same_lines(box.answer({"t", "--where", "n IN (10, 20, 30)"}, ""),
                   {"10,,São Paulo/50%,2024", "20,,,2023", "30,x,a=b,"});
  CHECK(box.answer({"t", "--where", "n = 30", "--columns=_file"}, "") ==
        Lines{lake + "/city=a%3Db/more/b.parquet"});
  // A city that is no number leaves the other side of the OR to decide.
  CHECK(box.answer({"t", "--where", "city = 7 OR n = 30", "--columns=n"}, "") == Lines{"30"});
  CHECK(script_output(box, "get 't', 'city=a%3Db/more/b.parquet,1', 'cf:note'").at(1) ==
        " cf:note timestamp=0, value=x");

  // A file that the partitions rule out is not even opened.
  write_other_file(lake + "/city=y/year=2022/broken");
  CHECK(box.answer({"t", "--where", "year > 2022 AND n > 21", "--columns=n"}, "") == Lines{"22"});
  CHECK(box.answer({"t", "--where", "city IS NULL", "--count"}, "") == Lines{"3"});
  check_failure(box.run({"query", "t"}), 1, {"year=2022/broken", "neither a Parquet nor an ORC"});
}

TEST_CASE("a column that changes its type is refused by name, until it is attached again") {
  const Sandbox box;
  write_lake_file(box / "lake/a", {{"n", "int16", {"1"}}});
  box.ok({"attach", "t", box / "lake"});
  run_script(box, "CREATE INDEX i USING bloom ON t (n)");
  write_numbers(box / "lake/b", 70'000);
  check_failure(box.run({"query", "t"}), 1,
                {"lake/b", "'70000'", "SHORT", "attach the table again"});

  box.ok({"attach", "t", box / "lake"});
  box.check_exact({"t", "--where", "n IN (1, 70001)"}, "i", {"1", "70001"});
  CHECK(box.shown("t", "entries") == Lines{"4"});

  write_lake_file(box / "lake/c", {{"n", "binary", {"one"}}});
  check_failure(box.run({"attach", "t", box / "lake"}), 1, {"'n'", "lake/b", "lake/c", "--types"});
  box.ok({"attach", "t", box / "lake", "--types", "n=STRING"});
  box.check_exact({"t", "--where", "n IN ('1', 'one')"}, "i", {"1", "one"});

  fs::remove_all(box / "lake");
  check_failure(box.run({"query", "t"}), 1, {"no file or folder", box / "lake"});
}

TEST_CASE("_file is right through every path, in a narrow table and in a wide one") {
  const size_t width = GENERATE(2, 300);
  CAPTURE(width);
  std::vector<TextColumn> columns;
  Words names;
  for (size_t i = 0; i < width; ++i) {
    names.push_back(fmt::format("c{}", i));
    columns.push_back({names.back(), "int32", {std::to_string(i)}});
  }
  const Sandbox box;
  const std::string path = write_lake_file(box / "lake/a", columns);
  box.ok({"attach", "t", box / "lake"});
  box.ok({"build", "t", "whole=>cf:[c1]#by_file=>cf:[_file]", "--covered-all", "whole=>true"});
  box.ok({"verify", "t", "whole"});

  for (const std::string how : {"--no-index", "--use-index=whole", "--use-index=by_file"}) {
    CAPTURE(how);
    const auto row = box.rows({"query", "t", how, "--where", "c1 = 1", "--columns",
                               fmt::format("_file,{}", fmt::join(names, ","))})
                         .at(0);
    CHECK(row.at("_file") == path.c_str());
    CHECK(row.at(names.back()) == width - 1);
  }
  CHECK(script_output(box, "scan 't'").size() == width + 2);
}

TEST_CASE("a truncated file is refused by name, when it is attached, loaded or met later") {
  const auto [format, name] = GENERATE(table<LakeFormat, std::string>(
      {{LakeFormat::parquet, "cut.parquet"}, {LakeFormat::orc, "cut.orc"}}));
  const Sandbox box;
  const std::string whole = read_file(write_numbers(box / "lake/whole", 1, {.format = format}));
  box.ok({"attach", "t", box / "lake"});
  const std::string before = box.state();
  for (const size_t size : {size_t{10}, whole.size() / 2, whole.size() - 1}) {
    CAPTURE(name, size);
    const std::string path = write_file(box / ("lake/" + name), whole.substr(0, size));
    for (const Words& command :
         {Words{"attach", "u", box / "lake"}, Words{"load", "u", path}, Words{"query", "t"}})
      check_failure(box.run(command), 1, {name, "truncated"});
  }
  CHECK(box.state() == before);
}

TEST_CASE("a lake format's folder is refused by name, and so is whatever lies in it") {
  const auto [format, mark, data] = GENERATE(table<std::string, std::string, std::string>({
      {"Delta Lake", "_delta_log/00000000000000000000.json", "p=1/part-0.snappy.parquet"},
      {"Delta Lake", "_delta_log/00000000000000000000.json", "Xq/part-0.snappy.parquet"},
      {"Iceberg", "metadata/v1.metadata.json", "data/p=1/0.parquet"},
      {"Iceberg", "metadata/00001-ab.metadata.json", "data/0101/1100/0.parquet"},
      {"Hudi", ".hoodie/hoodie.properties", "2024/01/f1_0-1-1_2024.parquet"},
      {"Hive ACID", "_SUCCESS", "p=1/delta_0000001_0000001_0000/000000_0"},
      {"Hive ACID", "_SUCCESS", "base_0000005/bucket_00000"},
  }));
  const Sandbox box;
  const fs::path root = box / "table";
  write_other_file(root / mark);
  for (fs::path path = write_numbers(root / data, 1); path != root.parent_path();
       path = path.parent_path()) {
    CAPTURE(path);
    // A Delta table's own folder is read by its log, and this one's holds nothing.
    if (path == root && format == "Delta Lake")
      check_failure(box.run({"attach", "t", path}), 1, {"_delta_log"});
    else
      check_failure(box.run({"attach", "t", path}), 1, {format, "revive deleted rows"});
  }
  CHECK(box.rows({"tables"}).empty());
}

TEST_CASE("Hive's row versions are refused anywhere, as is a folder that becomes a Delta table") {
  const Sandbox box;
  std::vector<TextColumn> versions;
  for (const char* name : {"operation", "originalTransaction", "rowId", "currentTransaction"})
    versions.push_back({name, "int64", {"0"}});
  write_lake_file(box / "copied/0.orc", versions, {.format = LakeFormat::orc});
  check_failure(box.run({"attach", "t", box / "copied"}), 1, {"Hive ACID"});

  // Names that only resemble the marks are let through.
  const std::string lake = box / "base_20240101/lake";
  write_numbers(lake + "/delta_x/0.parquet", 1);
  box.ok({"attach", "t", lake});
  write_other_file(lake + "/_delta_log/0.json");
  check_failure(box.run({"query", "t"}), 1, {"Delta Lake"});
}

TEST_CASE("nothing changes or deletes an attached file") {
  const Sandbox box;
  const std::string path = write_numbers(box / "lake/p=1/a.parquet", 1);
  const Lines files = state_of_files(box / "lake");
  box.ok({"attach", "t", box / "lake"});
  box.ok({"build", "t", "g=>cf:[n]"});
  box.ok({"build", "t", "b", "--base"});
  run_script(box, "CREATE INDEX z USING bitmap ON t (n); UPDATE INDEX z");
  const std::string before = box.state();

  for (const Words& command :
       std::vector<Words>{{"load", "t", path},
                          {"load", "t", path, "--replace"},
                          {"load", "t", path, "--append"},
                          {"retype", "t", "n=STRING"},
                          {"shell", "-e", "INSERT INTO t (n) VALUES (4)"},
                          {"shell", "-e", "put 't', 'p=1/a.parquet,1', 'cf:n', '4'"},
                          {"shell", "-e", "deleteall 't', 'p=1/a.parquet,1'"}}) {
    CAPTURE(command);
    check_failure(box.run(command), 1, {"is attached"});
  }
  write_numbers(box / "other/a.parquet", 1);
  check_failure(box.run({"attach", "t", box / "other"}), 1, {"already exists"});
  CHECK(box.state() == before);

  run_script(box, "major_compact 't'");
  box.ok({"verify", "t", "--repair"});
  run_script(box, "DROP TABLE t");
  CHECK(box.store_files().empty());
  CHECK(state_of_files(box / "lake") == files);
}

TEST_CASE("a server attaches files on S3 through a source, and sees one overwritten") {
  const S3Server s3;
  const Sandbox box;
  const auto put = [&](const std::string& key, size_t first, LakeFormat format) {
    s3.put("s3://test/" + key,
           read_file(write_numbers(box / "file", first, {.format = format, .bytes = 2000})));
  };
  put("lake/t/p=a%20b/0.parquet", 10, LakeFormat::parquet);
  put("lake/t/p=c/0.orc", 20, LakeFormat::orc);
  put("lake/t2/0.parquet", 10, LakeFormat::parquet);
  put("lake/delta/p=1/0.parquet", 10, LakeFormat::parquet);
  s3.put("s3://test/lake/delta/_delta_log/0.json", "{}");
  put("private/0.parquet", 10, LakeFormat::parquet);
  const auto server = box.start({"serve", "--listen=127.0.0.1:0", "--http=off", "--config",
                                 write_file(box / "conf", s3.section("lake", "s3://test/lake"))});
  const Cli cli({"--connect", listening_address(*server)});
  check_failure(cli.run({"attach", "u", "s3://test/private"}), 1, {"source"});
  check_failure(cli.run({"attach", "u", "s3://test/lake/delta/p=1"}), 1, {"Delta Lake"});
  cli.ok({"attach", "t", "s3://test/lake/t/"});
  run_script(cli, "CREATE INDEX i USING bloom ON t (n)");
  const std::string select = "SELECT n, p FROM t WHERE n IN (11, 21, 31, 41)";
  CHECK(script_output(cli, select) == Lines{"n,p", "11,a b", "21,c"});

  put("lake/t/p=a%20b/0.parquet", 30, LakeFormat::parquet);
  put("lake/t/p=c/0.orc", 40, LakeFormat::orc);
  CHECK(script_output(cli, select) == Lines{"n,p", "31,a b", "41,c"});
  run_script(cli, "UPDATE INDEX i");
  CHECK(query_stat(cli, {"t", "--where", "n = 31", "--use-index=i"}, "stripes_read") == 1);

  // With its first ETag again, which the index's first segment knew.
  put("lake/t/p=a%20b/0.parquet", 10, LakeFormat::parquet);
  s3.remove("s3://test/lake/t/p=c/0.orc");
  CHECK(script_output(cli, select) == Lines{"n,p", "11,a b"});
  run_script(cli, "DROP TABLE t");
  CHECK(s3.list("s3://test/lake/t/") == Lines{"s3://test/lake/t/p=a%20b/0.parquet"});
}

}  // namespace sidekey::test
