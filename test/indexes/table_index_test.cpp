#include <fmt/ranges.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "client/jobs.h"
#include "test/cli/query_stats.h"
#include "test/cli/shell_script.h"
#include "test/support/duckdb.h"
#include "test/support/errors.h"
#include "test/support/mirrored_table.h"

namespace sidekey::test {
namespace {

struct TypedColumn {
  std::string name;
  std::string type;
  std::string duckdb_type;
  Lines values;
};

const std::vector<TypedColumn> every_type{
    {"s", "STRING", "VARCHAR", {"\"\"", "a", "ab", "é", "\"x,y\"", "Z"}},
    {"c", "CHAR", "VARCHAR", {"a", "Z"}},
    {"i8", "BYTE", "TINYINT", {"-128", "0", "127"}},
    {"i16", "SHORT", "SMALLINT", {"-32768", "-1", "255", "32767"}},
    {"i32", "INTEGER", "INTEGER", {"-2147483648", "7", "2147483647"}},
    {"i64", "LONG", "BIGINT", {"-9223372036854775808", "0", "9223372036854775807"}},
    {"f", "FLOAT", "FLOAT", {"-1.5", "0.1", "Infinity"}},
    {"d", "DOUBLE", "DOUBLE", {"-Infinity", "-0", "0", "0.1", "NaN"}},
    {"small", "DECIMAL(9,2)", "DECIMAL(9,2)", {"-0.01", "1.50", "9999999.99"}},
    {"large", "DECIMAL(38,4)", "DECIMAL(38,4)", {"-1234567890123456789012345.6789", "0.0001"}},
    {"b", "BOOLEAN", "BOOLEAN", {"false", "true"}},
    {"day", "DATE", "DATE", {"0001-01-01", "1969-12-31", "9999-12-31"}},
    {"time", "TIMESTAMP", "TIMESTAMP", {"1969-12-31 23:59:59.999999", "2024-02-29 10:00:00"}},
};

template <class Spell>
std::string for_every_type(Spell spell) {
  Lines parts;
  for (const TypedColumn& column : every_type) parts.push_back(spell(column));
  return fmt::to_string(fmt::join(parts, ","));
}

std::string rows_of_every_type(size_t count) {
  std::string csv = "id," + for_every_type([](auto& column) { return column.name; }) + "\n";
  std::minstd_rand random(7);
  for (size_t row = 0; row < count; ++row)
    csv += fmt::format("{},{}\n", row, for_every_type([&](auto& column) {
                         const size_t choice = random() % (column.values.size() + 1);
                         return choice == 0 ? "" : column.values[choice - 1];
                       }));
  return csv;
}

// Each file's row groups must state this order, and have statistics for all but the row key.
void check_metadata(const std::string& folder, const Lines& order) {
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const auto footer = parquet::ParquetFileReader::OpenFile(file.path())->metadata();
    for (int number = 0; number < footer->num_row_groups(); ++number) {
      const auto group = footer->RowGroup(number);
      Lines stated;
      for (const parquet::SortingColumn& column : group->sorting_columns())
        if (!column.descending && column.nulls_first)
          stated.push_back(footer->schema()->Column(column.column_idx)->name());
      CHECK(stated == order);
      for (int column = 0; column + 1 < group->num_columns(); ++column)
        CHECK(group->ColumnChunk(column)->is_stats_set());
    }
  }
}

}  // namespace

TEST_CASE("DuckDB finds an exported table index's rows, order and sharding right") {
  const auto [order, shard_by] = GENERATE(table<Lines, std::string>({
      {{"s", "d", "large", "i64"}, "id"},
      {{"b", "c", "i8", "i16", "i32"}, "d"},
      {{"f", "small", "day", "time"}, ""},
  }));
  CAPTURE(order, shard_by);
  const Sandbox box;
  box.load_csv("t", rows_of_every_type(3000),
               {"--key=id", "--types",
                for_every_type([](auto& column) { return column.name + "=" + column.type; })});
  box.ok(Words{"build", "t", "i", "--base", "--shards=4",
               fmt::format("--sort-by={}", fmt::join(order, ","))} +
         (shard_by.empty() ? Words() : Words{"--shard-by", shard_by}));
  box.ok({"verify", "t"});
  // An export is of the table as it is now.
  run_script(box, "deleteall 't', '17'");
  box.ok({"export", "t", "i", box / "out"});
  check_metadata(box / "out", order);

  const std::string views = fmt::format(
      "CREATE VIEW placed AS FROM read_parquet('{}/*', filename = true, file_row_number = true);"
      "CREATE VIEW found AS SELECT * EXCLUDE (_row, filename, file_row_number) FROM placed;"
      "CREATE VIEW written AS FROM read_csv('{}', header = true, allow_quoted_nulls = false,"
      " columns = {{id: 'BIGINT', {}}}) WHERE id != 17;"
      "CREATE MACRO shard(name) AS regexp_extract(name, 'shard-\\d+');",
      box / "out", box / "t.csv", for_every_type([](auto& column) {
        return fmt::format("{}: '{}'", column.name, column.duckdb_type);
      }));
  const auto ask = [&](const std::string& sql) { return ask_duckdb(views + sql); };
  CHECK(ask("FROM (DESCRIBE found)") == ask("FROM (DESCRIBE written)"));
  // As text, since -0 equals 0.
  CHECK(ask("SELECT count(*), count(*) FILTER (found::VARCHAR = written::VARCHAR) "
            "FROM found FULL JOIN written USING (id)") == Lines{"2999|2999"});
  CHECK(ask(fmt::format("SELECT count(*) FROM (FROM placed QUALIFY file_row_number + 1 = "
                        "row_number() OVER (PARTITION BY filename ORDER BY {} NULLS FIRST, id))",
                        fmt::join(order, " NULLS FIRST, "))) == Lines{"2999"});
  if (shard_by == "d")
    CHECK(ask("SELECT count(DISTINCT shard(filename)) FROM placed GROUP BY d") == Lines(5, "1"));
  else
    CHECK(ask("SELECT count(*) > 600 FROM placed GROUP BY shard(filename)") == Lines(4, "true"));
}

TEST_CASE("a query reads only the shards and row groups of a table index that can match") {
  std::string csv = "k,n,other\n";
  for (size_t row = 0; row < 140'000; ++row)
    csv += fmt::format("{},{},0\n", row % 1000, row * 7919 % 140'009);
  const Sandbox box;
  box.load_csv("t", csv);
  box.ok({"build", "t", "sharded", "--table-index=k,n", "--shard-by=k", "--shards=8"});
  box.ok({"build", "t", "sorted", "--table-index=k,n", "--sort-by=n"});
  const auto bytes = [&](const std::string& where, const std::string& index) {
    return query_stat(box, {"t", "--columns=k,n", "--where", where, "--use-index", index},
                      "bytes_read");
  };
  const std::string one_n = fmt::format("n = {}", 7 * 7919);

  CHECK(box.answer({"t", "--columns=k,n", "--where", "k = 7"}, "sharded").size() == 140);
  CHECK(bytes("k = 7", "sharded") * 5 < bytes("k != 7", "sharded"));
  CHECK(box.run({"query", "t", "--columns=n", "--where", "k = 7", "--explain"})
            .out.contains("in 1 of 8 shards"));
  CHECK(box.answer({"t", "--columns=k", "--where", one_n}, "sorted") == Lines{"7"});
  // The files' statistics cannot tell this one's values.
  CHECK(bytes(one_n, "sorted") * 3 < bytes("k = 7", "sorted"));

  CHECK(box.answer({"t", "--where", one_n}, "").size() == 1);
  check_failure(box.run({"query", "t", "--use-index=sorted"}), 1, {"lacks the column", "other"});
}

TEST_CASE("a table index serves during an edit, and stays if that is cancelled or fails") {
  MirroredTable table;
  std::vector<RowChange> rows;
  rows.reserve(51);
  for (int i = 0; i < 50; ++i)
    rows.push_back({fmt::format("r{}", i), {std::to_string(i % 5), "x"}});
  rows.push_back({"long", {"1", std::string(9000, 'x')}});
  table.load({"cf:a", "cf:b"}, rows);
  table.finish(table.start_table_index({.name = "i", .columns = {"a"}, .sort_by = {"a"}}));
  const auto serves = [&](const std::string& column) {
    table.check_exact({.where = "a = '1'", .columns = {"_row", column}}, "i",
                      [](const ModelRow& row) { return row["cf:a"] == "1"; });
  };
  const auto is_the_old_one = [&] {
    serves("cf:a");
    CHECK(table.described().indexes.at("i").def.layout.columns.size() == 1);
  };
  const auto start_edit = [&](const std::string& sort_by) {
    table.node().hold_map_tasks(sort_by == "a" ? "table-index" : "");
    const JobStatus job = table.start_table_index(
        {.name = "i", .columns = {"a", "b"}, .sort_by = {sort_by}, .replace = true});
    if (sort_by == "a") table.node().wait_until_held();
    return job;
  };

  const JobStatus cancelled = start_edit("a");
  is_the_old_one();
  cancel_job(table.node().client(), cancelled.id);
  table.node().release();
  is_the_old_one();

  const Error failure = error_of([&] { table.finish(start_edit("b")); });
  CHECK(std::string_view(failure.what()).contains("'long'"));
  is_the_old_one();

  const JobStatus edit = start_edit("a");
  table.put({"cf:a", "cf:b"}, {{"r0", {"1", "new"}}, {"r1", {"2", "new"}}});
  table.compact();
  is_the_old_one();
  table.node().release();
  table.finish(edit);
  serves("cf:b");
  table.verify();
}

TEST_CASE("a table has one base index, and a recommended one can be dropped but not edited") {
  const Sandbox box;
  box.load_csv("t", "a,b,c\n1,x,2\n3,y,4\n");
  const Lines table_files = box.store_files();
  box.ok({"build", "t", "base", "--base"});
  box.ok({"build", "t", "mine", "--table-index=a,b"});
  box.ok({"build", "t", "offered", "--table-index=c", "--recommended"});
  const Lines replaced = box.store_files();
  box.ok({"build", "t", "mine", "--replace", "--table-index=b,c", "--sort-by=c,b", "--shard-by=b"});
  CHECK(box.store_files().size() == replaced.size());
  CHECK(box.shown("t", "origin") == Lines{"base", "custom", "recommended"});
  CHECK(box.shown("t", "columns") == Lines{"a,b,c", "b,c", "c"});
  CHECK(box.shown("t", "sort_by") == Lines{"null", "c,b", "null"});
  CHECK(box.shown("t", "shard_by") == Lines{"null", "b", "null"});
  CHECK(box.answer({"t", "--where", "a = 3"}, "base") == Lines{"3,y,4"});

  const std::string before = box.state();
  for (const auto& [words, problem] : std::vector<std::pair<Words, std::string>>{
           {{"second", "--base"}, "already has a base index"},
           {{"offered", "--replace", "--table-index=a"}, "dropped but not edited"},
           {{"mine", "--table-index=a"}, "already has an index"},
           {{"none", "--replace", "--table-index=a"}, "'none'"},
           {{"i", "--table-index=a,a"}, "twice"},
           {{"i", "--table-index=a", "--sort-by=b"}, "SortBy column 'b'"},
           {{"i", "--table-index=a", "--shard-by=b"}, "ShardBy column 'b'"}})
    check_failure(box.run(Words{"build", "t"} + words), 1, {problem});
  CHECK(box.state() == before);

  box.ok({"drop", "t", "base", "mine", "offered"});
  CHECK(box.store_files() == table_files);
}

TEST_CASE("building a table index warns of a ShardBy column that the profile shows to skew") {
  std::string csv = "even,skewed\n";
  for (int row = 0; row < 1000; ++row) csv += fmt::format("{},{}\n", row, row < 900 ? 0 : row);
  const Sandbox box;
  box.load_csv("t", csv);
  box.ok({"profile", "t"});
  for (const std::string column : {"even", "skewed"}) {
    const Outcome built = box.run(
        {"build", "t", column, "--table-index=even,skewed", "--shards=4", "--shard-by", column});
    CHECK(built.status == 0);
    CHECK(built.err.contains("would skew") == (column == "skewed"));
  }
}

}  // namespace sidekey::test
