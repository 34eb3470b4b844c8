// `load` and `attach` make the same table of the same files.
#include <catch2/generators/catch_generators.hpp>

#include "shared/store/directory_store.h"
#include "tables/files/file_listing.h"
#include "test/support/duckdb.h"
#include "test/support/parquet.h"

namespace sidekey::test {
namespace {

namespace fs = std::filesystem;

// A folder of files that DuckDB writes.
class Lake : public Sandbox {
 public:
  explicit Lake(std::string verb) : verb_(std::move(verb)) {}

  void write(const std::string& name, const std::string& select) const {
    ask_duckdb(fmt::format("COPY (SELECT {}) TO '{}' (FORMAT parquet)", select, prepare(name)));
  }
  void write_text(const std::string& name, std::string_view text) const {
    write_file(prepare(name), text);
  }

  [[nodiscard]] Outcome take(const std::string& address = "", const Words& options = {}) const {
    return run(Words{verb_, "t", *this / ("lake/" + address), "--format=csv"} + options);
  }
  // The columns with their types, and then the rows. The table is dropped again.
  [[nodiscard]] Lines table(const Words& options = {}) const {
    const Outcome made = take("", options);
    INFO(made.err);
    REQUIRE(made.status == 0);
    const Lines lines = split(made.out.substr(made.out.find('\n') + 1), '\n') + answer({"t"}, "");
    ok({"shell", "-e", "DROP TABLE t"});
    return lines;
  }

 private:
  [[nodiscard]] std::string prepare(const std::string& name) const {
    const fs::path path = *this / ("lake/" + name);
    fs::create_directories(path.parent_path());
    return path;
  }

  std::string verb_;
};

}  // namespace

TEST_CASE("names that differ in letter case are one column, unless a file has both") {
  const Lake lake(GENERATE("load", "attach"));
  lake.write("Part=1/a", "1 AS UserId");
  lake.write("part=2/b", "2 AS userid");
  CHECK(lake.table() == Lines{"UserId,INTEGER", "Part,LONG", "1,1", "2,2"});

  // DuckDB itself would rename the second of two such columns.
  write_parquet(lake / "lake/part=2/c",
                {{.name = "UserId", .cells = {"3"}}, {.name = "userid", .cells = {"4"}}});
  const Words typed{"--types=UserId=LONG,userid=LONG"};
  REQUIRE(lake.take("", typed).status == 0);
  CHECK(lake.answer({"t", "--columns=UserId,userid"}, "") == Lines{"1,", ",2", "3,4"});
}

TEST_CASE("types widen until they hold every file's values, or the user is asked") {
  const Lake lake(GENERATE("load", "attach"));
  lake.write("a", "1::TINYINT n, 1.1::FLOAT f, 1.5::DECIMAL(4,1) d, DATE '2024-01-01' t, 'x' s");
  lake.write(
      "b", "1099511627776 n, 2.2::DOUBLE f, 70000 d, TIMESTAMP '2024-01-01 10:00' t, 'y'::BLOB s");
  CHECK(lake.table() == Lines{"n,LONG", "f,DOUBLE", "d,\"DECIMAL(11,1)\"", "t,TIMESTAMP",
                              "s,STRING", "1,1.100000023841858,1.5,2024-01-01 00:00:00,x",
                              "1099511627776,2.2,70000.0,2024-01-01 10:00:00,y"});

  lake.write("c", "TIMESTAMPTZ '2024-01-01 10:00:00+02' t");
  check_failure(lake.take(), 1, {"'t'", "TIMESTAMPTZ in", "--types"});
  CHECK(lake.table({"--types=t=TIMESTAMPTZ"}).back() == ",,,2024-01-01 08:00:00+00:00,");
}

TEST_CASE("times take nanoseconds unless some file's lie beyond their reach") {
  const Lake lake(GENERATE("load", "attach"));
  lake.write("a", "TIMESTAMP_NS '2024-01-01 00:00:00.000001' t");
  lake.write("b", "TIMESTAMP '2025-01-01' t");
  CHECK(lake.table().at(0) == "t,TIMESTAMP(9)");
  lake.write("c", "TIMESTAMP '9999-12-31' t");
  CHECK(lake.table() == Lines{"t,TIMESTAMP", "2024-01-01 00:00:00.000001", "2025-01-01 00:00:00",
                              "9999-12-31 00:00:00"});
}

TEST_CASE("a folder gives a column to the files that lack it, and must agree with the others") {
  const Lake lake(GENERATE("load", "attach"));
  lake.write("month=07/a", "1 id");
  CHECK(lake.take().err.contains("Column 'month' is a STRING"));
  lake.ok({"shell", "-e", "DROP TABLE t"});
  lake.write("month=08/b", "2 id, 8 AS month");
  lake.write("old", "3 id, 7 AS Month");
  REQUIRE(lake.take("", {"--types=month=INTEGER"}).status == 0);
  CHECK(lake.answer({"t", "--where=month = 7", "--columns=id"}, "") == Lines{"1", "3"});
  lake.ok({"shell", "-e", "DROP TABLE t"});
  CHECK(lake.table() == Lines{"id,INTEGER", "month,INTEGER", "1,7", "2,8", "3,7"});

  lake.write("month=09/c", "4 id, 10 AS month");
  check_failure(lake.take(), 1, {"month=09/c", "'10'", "'09'", "--trust-folders"});
  CHECK(lake.table({"--trust-folders"}).at(4) == "4,9");
}

TEST_CASE("files below another system's log are refused, wherever the address points") {
  const Lake lake(GENERATE("load", "attach"));
  lake.write_text("delta/_delta_log/00000000000000000000.json", "{}");
  lake.write("delta/p=a/part.parquet", "1 id");
  lake.write_text("iceberg/metadata/v1.metadata.json", "{}");
  lake.write("iceberg/data/part.parquet", "1 id");
  lake.write("acid/delta_0000001_0000001_0000/000000_0", "1 id");
  fs::create_directory_symlink(lake / "lake/delta/p=a", lake / "lake/link");
  for (const auto& [address, format] :
       std::vector<std::pair<std::string, std::string>>{{"delta/p=a", "Delta"},
                                                        {"link", "Delta"},
                                                        {"delta/p=a/part.parquet", "Delta"},
                                                        {"iceberg/data", "Iceberg"},
                                                        {"iceberg/data/part.parquet", "Iceberg"},
                                                        {"acid", "ACID"}})
    check_failure(lake.take(address), 1, {format, "revive deleted rows"});

  for (const char* folder : {"delta_20240101", "delta_20240101_20240131", "base_20240101"})
    lake.write(fmt::format("dated/{}/a", folder), "1 id");
  CHECK(lake.take("dated").err.contains("3 rows"));
}

TEST_CASE("of a Spark stream's files, only those count that its log names") {
  const Lake lake(GENERATE("load", "attach"));
  const auto entry = [](const std::string& path) {
    return fmt::format("\n{{\"path\":\"hdfs://old/place/{}\",\"action\":\"add\"}}", path);
  };
  lake.write("p=a%3Ab/one", "1 id");
  lake.write("p=c/two", "2 id");
  lake.write("p=c/one", "3 id");
  lake.write_text("p=c/unfinished", "PAR1");
  lake.write_text("_spark_metadata/8", "v1" + entry("p=c/one"));
  lake.write_text("_spark_metadata/9.compact", "v1" + entry("p=a%253Ab/one"));
  lake.write_text("_spark_metadata/10", "v1" + entry("p=c/two"));
  CHECK(lake.table() == Lines{"id,INTEGER", "p,STRING", "1,a:b", "2,c"});
  for (const char* address : {"p=c", "p=c/two"})
    check_failure(lake.take(address), 1, {"Spark stream"});
  lake.write_text("_spark_metadata/12", "v1");
  check_failure(lake.take(), 1, {"lacks batch 11"});
}

TEST_CASE("a type that sidekey lacks is refused by name, unless the user takes its stored form") {
  const Lake lake(GENERATE("load", "attach"));
  lake.write("a", "1 id, 1::VARIANT nested");
  check_failure(lake.take(), 1, {"'nested'", "VARIANT", "--types nested=STRING"});
  CHECK(lake.table({"--types=nested=STRING"}).at(1) == "nested,STRING");
}

TEST_CASE("a load does not mix its own spelling of a time into a table's text unasked") {
  const Lake lake("load");
  lake.load_csv("t", "k\n01:30:00.250000\n", {"--key=k", "--types=k=STRING"});
  lake.write("a", "TIME '01:30:00.25' k");
  check_failure(lake.take(), 1, {"'k'", "--replace --types k=TIME"});
  CHECK(lake.take("", {"--replace", "--types=k=TIME"}).status == 0);
}

TEST_CASE("a row key of bytes is found as a table prints it") {
  const Sandbox box;
  box.load_csv("t", "k\n\\xFF\n", {"--key=k", "--types=k=BINARY"});
  const std::string printed = split(box.run({"query", "t", "--columns=_row"}).out, '\n').at(1);
  CHECK(box.rows({"query", "t", "--where", "_row = BINARY '" + printed + "'"}).size() == 1);
}

TEST_CASE("an index that was made by an earlier reading of the files covers none of them") {
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  FileCache files(store);
  const FileListing now{.files = {{.uri = "/lake/a", .bytes = 1, .identity = "same"}}};
  FileListing earlier = now;
  earlier.reading = 0;
  CHECK(match_files(files, {.listing = write_listing(store, "data/now", now)}, now).covers_any());
  CHECK_FALSE(
      match_files(files, {.listing = write_listing(store, "data/old", earlier)}, now).covers_any());
}

}  // namespace sidekey::test
