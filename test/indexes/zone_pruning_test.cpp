#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "client/cursor.h"
#include "test/cli/query_stats.h"
#include "test/cli/shell_script.h"
#include "test/support/errors.h"
#include "test/support/mirrored_folder.h"

namespace sidekey::test {
namespace {

constexpr size_t stripe_rows = 1024;
// The kinds that search by values, and so can be on a column of any type.
const Names value_zone_kinds{"bloom", "minmax", "bitmap", "btree"};
const Names value_kinds{"global", "table", "bloom", "minmax", "bitmap", "btree"};

using Cells = std::vector<Text>;

// Each stripe's cells take equal shares of its rows, in turn.
TextColumn in_stripes(const std::string& name, const std::string& type,
                      const std::vector<Cells>& stripes) {
  return column_of(name, type, stripes.size() * stripe_rows, [&](size_t row) {
    const Cells& cells = stripes[row / stripe_rows];
    return cells[row % stripe_rows * cells.size() / stripe_rows];
  });
}

std::string key_of_row(size_t row) { return fmt::format("r{:05}", row); }

// `source` is loaded, parquet or orc. Doing it again overwrites every row.
void write_table(MirroredFolder& table, const std::string& source,
                 std::vector<TextColumn> columns) {
  const size_t count = columns[0].cells.size();
  if (source != "loaded") {
    columns.push_back(column_of("id", "binary", count, key_of_row));
    table.put_file("file", columns,
                   {.format = source == "orc" ? LakeFormat::orc : LakeFormat::parquet});
    table.attach();
    return;
  }
  const std::map<std::string, TypeKind> kinds{{"binary", TypeKind::string},
                                              {"int16", TypeKind::int16},
                                              {"int64", TypeKind::int64},
                                              {"float", TypeKind::float32},
                                              {"double", TypeKind::float64}};
  Names names;
  std::map<std::string, Type> types;
  std::vector<RowChange> rows(count);
  for (size_t row = 0; row < count; ++row) rows[row].key = key_of_row(row);
  for (const TextColumn& column : columns) {
    names.push_back("cf:" + column.name);
    types[column.name] = {.kind = kinds.at(column.type)};
    for (size_t row = 0; row < count; ++row) rows[row].cells.push_back(column.cells[row]);
  }
  table.load(names, rows, types);
}

// It is named after its kind.
JobStatus start_index(MirroredTable& table, const std::string& kind) {
  const std::string& name = kind;
  if (kind == "global")
    return table.start_build({.indexes = name + "=>cf:[v]", .covered_all = name + "=>true"});
  if (kind == "table")
    return table.start_table_index(
        {.name = name, .sort_by = {"v"}, .shard_by = "v", .shards = 3, .base = true});
  return table.start_zone_job(CreateZoneIndex{.name = name, .kind = kind, .column = "v"});
}

void check_exact_through_all(MirroredTable& table, const std::string& value) {
  for (const std::string& kind : value_kinds)
    table.check_exact({.where = "v = " + value, .columns = {"_row", "cf:v"}}, kind,
                      [&](const ModelRow& row) { return row["cf:v"] == value; });
}

// A condition that only the second of three stripes meets.
struct Probe {
  std::string where;
  Cells matching;
  bool lists_values = true;
  uint64_t read_by_statistics = 1;
};

struct Trap {
  std::string type;
  std::vector<Cells> stripes;
  std::vector<Probe> probes;
};

std::vector<Trap> traps() {
  const Text missing;
  std::vector<Trap> all{
      // Statistics leave NaN out, so they must allow for it wherever there is a value.
      {"double",
       {{"3"}, {"3", "NaN", "3"}, {missing}},
       {{"v != 3", {"NaN"}, false, 2},
        {"v > 3", {"NaN"}, false, 2},
        {"v = 'NaN'", {"NaN"}, true, 2}}},
      // A NaN that starts some rows makes ORC's writer lose their bounds.
      {"double", {{"1"}, {"1", "2", "NaN", "100"}, {"2"}}, {{"v = 100", {"100"}}}},
      {"double",
       {{"-7"}, {"-0"}, {"2.5"}},
       {{"v = 0.0", {"-0"}}, {"v >= 0 AND v < 1", {"-0"}, false}}},
      {"float", {{"-7"}, {"0"}, {"2.5"}}, {{"v = -0.0", {"0"}}}},
      {"int16",
       {{"255"}, {"-1"}, {"32767"}},
       {{"v = -1", {"-1"}}, {"v IN (-1, 65535, 4294967551)", {"-1"}}}},
      {"int64",
       {{"0"}, {"-9223372036854775808", "9223372036854775807"}, {"-1"}},
       {{"v = -9223372036854775808", {"-9223372036854775808"}},
        {"v > 9223372036854775806", {"9223372036854775807"}}}},
      {"int64", {{"3"}, {missing}, {"7"}}, {{"v IS NULL", {missing}}}},
      {"binary",
       {{missing}, {missing, ""}, {missing}},
       {{"v IS NOT NULL", {""}, false}, {"v = ''", {""}}}},
  };
  // Past what the indexes keep of a text, and past what Parquet's statistics do.
  for (const std::string& start : {std::string(200, 'x'), std::string(4200, 'x')})
    all.push_back({"binary",
                   {{"a"}, {start + "a", "b", "b", "b", "b", "b", "b", start + "z"}, {"z"}},
                   {{"v = '" + start + "z'", {start + "z"}},
                    {"v > '" + start + "y' AND v < 'y'", {start + "z"}, false},
                    {"v > 'x' AND v < '" + start + "b'", {start + "a"}, false}}});
  return all;
}

}  // namespace

TEST_CASE("neither statistics nor an index prune an awkward match, and both skip other stripes") {
  const std::string source = GENERATE("loaded", "parquet", "orc");
  for (const Trap& trap : traps()) {
    MirroredFolder table;
    write_table(table, source, {in_stripes("v", trap.type, trap.stripes)});
    for (const std::string& kind : value_kinds) table.finish(start_index(table, kind));
    for (const Probe& probe : trap.probes) {
      CAPTURE(source, probe.where.substr(0, 40));
      const auto read = [&](const std::string& index) {
        const QueryPage answer =
            table.check({.where = probe.where,
                         .columns = {"_row", "cf:v"},
                         .no_index = index.empty(),
                         .use_index = index},
                        [&](const ModelRow& row) {
                          return std::ranges::contains(probe.matching, row["cf:v"]);
                        });
        CHECK(answer.matches > 0);
        return answer.stripes_read;
      };
      const uint64_t scanned = read("");
      if (source != "loaded") CHECK(scanned == probe.read_by_statistics);
      CHECK(read("table") == 0);
      for (const std::string& kind : value_zone_kinds) {
        CAPTURE(kind);
        if (kind == "bloom" && !probe.lists_values) continue;
        const uint64_t stripes = read(kind);
        // Large cells make a loaded table's stripes shorter.
        CHECK(stripes <= (source == "loaded" ? scanned - 2 : 1));
      }
    }
  }
}

TEST_CASE("a load over rows during and after a build leaves every kind of index exact") {
  const std::string kind = GENERATE("table", "bloom", "minmax", "bitmap", "btree");
  CAPTURE(kind);
  MirroredFolder table;
  write_table(table, "loaded", {in_stripes("v", "int64", {{"1"}, {"2"}, {"3"}})});
  const auto check = [&] {
    for (const std::string value : {"1", "2", "3", "4"})
      table.check_exact({.where = "v = " + value}, kind,
                        [&](const ModelRow& row) { return row["cf:v"] == value; });
  };
  table.node().hold_map_tasks(is_zoned(kind) ? "zone-index" : "table-index");
  const JobStatus job = start_index(table, kind);
  table.node().wait_until_held();
  table.load({"cf:v"}, {{key_of_row(0), {"3"}}, {key_of_row(3000), {"4"}}});
  table.node().release();
  table.finish(job);
  check();

  table.load({"cf:v"}, {{key_of_row(0), {"2"}}, {key_of_row(1500), {"1"}}, {"s", {"1"}}});
  check();
  table.compact();
  check();
  table.update();
  check();
  table.verify();
}

TEST_CASE("a file that is added, removed or overwritten at the same size is read as it is now") {
  const LakeFormat format = GENERATE(LakeFormat::parquet, LakeFormat::orc);
  CAPTURE(format);
  MirroredFolder table;
  const auto put = [&](const std::string& path, int first) {
    table.put_file(path,
                   {column_of("v", "int64", 20, [&](size_t row) { return first + (row / 10); }),
                    column_of("id", "binary", 20, key_of_row)},
                   {.format = format, .stripe_rows = 10, .bytes = 3000});
  };
  const auto check = [&] {
    for (const std::string value : {"1", "2", "3", "5"}) check_exact_through_all(table, value);
  };
  put("b", 1);
  put("c", 3);
  table.attach();
  for (const std::string& kind : value_kinds) table.finish(start_index(table, kind));
  check();

  // Its old footer and its old entries both deny the new values.
  const auto written = std::filesystem::last_write_time(table.uri_of("b"));
  put("b", 2);
  std::filesystem::last_write_time(table.uri_of("b"), written);
  check();
  put("a", 5);
  check();
  table.remove_file("c");
  check();
  put("c", 1);
  check();
  table.verify();

  Cursor query(table.node().client(), "t", {.no_index = true, .rows_max = 1});
  put("c", 3);
  CHECK(error_of([&] { query.count(); }).subject() == table.uri_of("c"));
}

TEST_CASE("a Bloom index's false-positive rate is within twice bloom.fpp") {
  constexpr size_t stripes = 200;
  constexpr size_t rows = stripes * 200;
  MirroredFolder table;
  // Even numbers, dealt out so that each stripe's statistics allow every number that is asked for.
  table.put_file("file",
                 {column_of("v", "int64", rows,
                            [](size_t row) { return 2 * ((row % 200 * stripes) + (row / 200)); })},
                 {.stripe_rows = 200});
  table.attach();
  const auto stripes_read = [&](const std::string& index, size_t probe) {
    Cursor query(table.node().client(), "t",
                 {.where = fmt::format("v = {}", 1001 + (2 * probe)),
                  .no_index = index.empty(),
                  .use_index = index});
    REQUIRE(query.count() == 0);
    return query.summary().stripes_read;
  };
  REQUIRE(stripes_read("", 0) == stripes);

  for (const auto& [name, rate] :
       {std::pair<std::string, double>("usual", 0.001), {"loose", 0.05}}) {
    CreateZoneIndex create{.name = name, .kind = "bloom", .column = "v"};
    if (name != "usual") create.properties["bloom.fpp"] = fmt::to_string(rate);
    table.finish(table.start_zone_job(create));
    // Enough for 100 false positives.
    const auto probes = static_cast<size_t>(100 / rate / stripes);
    uint64_t in_vain = 0;
    for (size_t probe = 0; probe < probes; ++probe) in_vain += stripes_read(name, probe);
    const double measured = static_cast<double>(in_vain) / static_cast<double>(probes * stripes);
    CAPTURE(name, in_vain, probes);
    CHECK(measured <= 2 * rate);
    CHECK(measured >= rate / 2);
  }
}

TEST_CASE("a rare value reads under 2% of the stripes through each kind of zone index") {
  std::string csv = "scattered,rising\n";
  for (size_t row = 0; row < 110'000; ++row)
    csv += fmt::format("s{},{}\n", row * 7919 % 110'003, row / 3);
  const Sandbox box;
  box.load_csv("t", csv);
  run_script(box,
             "CREATE INDEX bloom USING BLOOM ON t (scattered);"
             "CREATE INDEX bitmap USING BITMAP ON t (scattered);"
             "CREATE INDEX btree USING BTREE ON t (scattered);"
             "CREATE INDEX minmax USING MINMAX ON t (rising)");
  const uint64_t all =
      query_stat(box, {"t", "--no-index", "--where", "rising = 5000"}, "stripes_read");
  REQUIRE(all > 100);
  for (const std::string index : {"bloom", "bitmap", "btree", "minmax"}) {
    CAPTURE(index);
    const Words query{
        "t", "--where",
        index == "minmax" ? "rising = 5000 AND scattered = 's91763'" : "scattered = 's91763'"};
    CHECK(box.answer(query + Words{"--use-index", index}, index) == Lines{"s91763,5000"});
    CHECK(query_stat(box, query + Words{"--use-index", index}, "stripes_read") * 50 < all);
  }
}

TEST_CASE("bitmaps are combined row by row, across AND and OR") {
  const std::string source = GENERATE("loaded", "parquet", "orc");
  const std::string kind = GENERATE("bitmap", "btree");
  CAPTURE(source, kind);
  MirroredFolder table;
  // Every stripe has both values in each column.
  write_table(table, source,
              {in_stripes("a", "int64", {{"1", "0"}, {"1", "0"}, {"1", "0"}}),
               in_stripes("b", "int64", {{"0", "1"}, {"1", "0"}, {"0", "1"}}),
               in_stripes("c", "int64", {{"1", "0"}, {"1", "0"}, {"0", "1"}})});
  for (const std::string column : {"a", "b", "c"})
    table.finish(
        table.start_zone_job(CreateZoneIndex{.name = column, .kind = kind, .column = column}));

  const QueryPage both = table.check({.where = "a = 1 AND b = 1"}, [](const ModelRow& row) {
    return row["cf:a"] == "1" && row["cf:b"] == "1";
  });
  CHECK(both.stripes_read == (kind == "bitmap" ? 1U : 3U));
  const QueryPage either =
      table.check({.where = "(a = 1 OR c = 1) AND b = 1"}, [](const ModelRow& row) {
        return (row["cf:a"] == "1" || row["cf:c"] == "1") && row["cf:b"] == "1";
      });
  CHECK(either.indexes.size() == 3);
  CHECK(either.stripes_read == (kind == "bitmap" ? 2U : 3U));
}

}  // namespace sidekey::test
