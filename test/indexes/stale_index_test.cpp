#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/support/mirrored_table.h"

namespace sidekey::test {
namespace {

const Names columns{"cf:a", "cf:b", "cf:note"};
const IndexSpecs covering{.indexes = "ab=>cf:[a],[b]", .covered = "ab=>cf:[note]"};

std::string key_of(size_t row) { return fmt::format("r{:05}", row); }

// Each `round` gives a row other values than the one before.
std::vector<RowChange> rows_between(size_t first, size_t end, size_t round) {
  std::vector<RowChange> rows;
  for (size_t row = first; row < end; ++row)
    rows.push_back({key_of(row),
                    {fmt::format("a{}", (row + round) % 50), fmt::format("b{}", (row + round) % 3),
                     fmt::format("round {}", round)}});
  return rows;
}

// Through covered columns, and through the table, which alone has cf:id.
void check_lookups(MirroredTable& table) {
  for (const Names& shown : {Names{"_row", "cf:b", "cf:note"}, Names{"cf:id", "cf:note"}}) {
    table.check_exact(
        {.where = "a IN ('a1', 'a2')", .columns = shown}, "ab",
        [](const ModelRow& row) { return row["cf:a"] == "a1" || row["cf:a"] == "a2"; });
    table.check_exact(
        {.where = "a = 'a2' AND b = 'b0'", .columns = shown}, "ab",
        [](const ModelRow& row) { return row["cf:a"] == "a2" && row["cf:b"] == "b0"; });
    table.check_exact({.where = "a = 'a2' AND b IS NULL", .columns = shown}, "ab",
                      [](const ModelRow& row) { return row["cf:a"] == "a2" && !row["cf:b"]; });
  }
}

Index index_of(MirroredTable& table, const std::string& name = "ab") {
  return table.described().indexes.at(name);
}

}  // namespace

TEST_CASE("a build is exact though its rows are deleted, changed and compacted under a map task") {
  MirroredTable table;
  table.load(columns, rows_between(0, 3000, 0));
  table.put(columns, rows_between(100, 200, 1));
  table.node().hold_map_tasks("build");
  const JobStatus build = table.start_build(covering);
  table.node().wait_until_held();

  table.erase({key_of(1), key_of(1001)});
  table.put({"cf:a"}, {{key_of(2), {"a7"}}, {key_of(7), {"a2"}}, {key_of(1102), {"a7"}}});
  table.compact();
  table.put({"cf:note"}, {{key_of(52), {"changed"}}, {key_of(1052), {"changed"}}});
  table.compact();
  table.settle();
  table.compact();
  // The layers under the build have become one, and so have those above it.
  CHECK(table.described().layers.size() == 2);
  REQUIRE(index_of(table).state == IndexState::building);

  table.node().release();
  table.finish(build);
  check_lookups(table);
  table.verify();
}

TEST_CASE("an index is exact while writes outrun its updates, and then catches up") {
  constexpr size_t rows_a_round = 4200;
  MirroredTable table;
  table.load(columns, rows_between(0, 6000, 0));
  table.build(covering);
  const uint64_t built = index_of(table).data.version();
  table.node().hold_map_tasks("update");
  table.put(columns, rows_between(0, rows_a_round, 1));
  table.node().wait_until_held();

  for (size_t round = 2; round < 4; ++round) {
    table.put(columns, rows_between(round * 1000, (round * 1000) + rows_a_round, round));
    table.erase({key_of(round - 2), key_of(3049 - round)});
  }
  check_lookups(table);
  REQUIRE(index_of(table).data.version() == built);

  table.node().release();
  table.settle();
  CHECK(index_of(table).data.version() == table.described().version);
  check_lookups(table);
  table.verify();
}

TEST_CASE("a load that overwrites rows during or after a build revives no old row") {
  const bool during = GENERATE(true, false);
  CAPTURE(during);
  MirroredTable table;
  table.load(columns, rows_between(0, 3000, 0));
  table.node().hold_map_tasks(during ? "build" : "");
  const JobStatus build = table.start_build(covering);
  during ? table.node().wait_until_held() : table.finish(build);
  table.load(columns, rows_between(900, 1200, 1));
  table.node().release();
  table.finish(build);
  check_lookups(table);

  table.update();
  CHECK(index_of(table).data.segments.size() == 2);
  check_lookups(table);
  table.verify();
}

TEST_CASE("a change to only the second column of a composite key moves the row") {
  MirroredTable table;
  table.load(columns, rows_between(0, 1000, 0));
  table.build(covering);
  // Into b0, out of it, and to no cell at all.
  table.put({"cf:b"}, {{key_of(2), {"b0"}}, {key_of(102), {"b1"}}, {key_of(252), {Text()}}});
  check_lookups(table);
  table.update();
  CHECK(index_of(table).data.segments.size() == 2);
  check_lookups(table);
}

TEST_CASE("a cell that expires leaves the index's answers, and makes IS NULL true") {
  MirroredTable table;
  table.create({{"cf"}, {"brief", 100}});
  table.put({"cf:a", "brief:b"}, {{"both", {"x", "y"}}, {"only brief", {Text(), "y"}}});
  table.pass_seconds(90);
  table.build({.indexes = "b=>brief:[b]", .covered_all = "b=>true"});
  for (const auto& [seconds, rows_with_b] : {std::pair(9, 2U), std::pair(1, 0U)}) {
    table.pass_seconds(seconds);
    const RowTest has_b = [](const ModelRow& row) { return row["brief:b"].has_value(); };
    CHECK(table.check({.where = "b = 'y'", .use_index = "b"}, has_b).matches == rows_with_b);
    table.check_exact({.where = "b IS NULL"}, "b", std::not_fn(has_b));
  }
}

TEST_CASE("compactions and updates keep the cells that were alive when an index was started") {
  const bool during = GENERATE(true, false);
  CAPTURE(during);
  MirroredTable table;
  table.create({{"cf", 100}});
  table.put(columns, rows_between(0, 100, 0));
  table.pass_seconds(90);
  table.node().hold_map_tasks(during ? "build" : "");
  const JobStatus build = table.start_build(covering);
  during ? table.node().wait_until_held() : table.finish(build);
  // Past the cells' TTL, but too soon for the index to be rebuilt.
  table.pass_seconds(20);
  table.compact();
  table.node().release();
  table.finish(build);
  check_lookups(table);

  table.put({"cf:a"}, {{key_of(2), {"a2"}}});
  table.update();
  CHECK(index_of(table).data.segments.size() == 2);
  check_lookups(table);
  table.verify();
}

TEST_CASE("an update that cannot succeed makes its index INACTIVE, with the reason") {
  MirroredTable table;
  table.load(columns, rows_between(0, 100, 0));
  table.build({.indexes = "ab=>cf:[a],[b]#other=>cf:[note]"});
  // Each cell fits a key alone, which is all that a write can see.
  const std::string large(5000, 'x');
  table.put({"cf:a"}, {{key_of(42), {large}}});
  table.put({"cf:b"}, {{key_of(42), {large}}});
  CHECK_THROWS_AS(table.update(), Error);

  const Index failed = index_of(table);
  CAPTURE(failed.reason);
  CHECK(failed.state == IndexState::inactive);
  CHECK(failed.reason.contains("'r00042'"));
  CHECK(failed.reason.contains("longer than 8192 bytes"));
  CHECK(index_of(table, "other").state == IndexState::active);
  const RowTest has_a1 = [](const ModelRow& row) { return row["cf:a"] == "a1"; };
  CHECK(table.check({.where = "a = 'a1'"}, has_a1).indexes.empty());

  table.erase({key_of(42)});
  table.build({.indexes = "ab"});
  CHECK(index_of(table).reason.empty());
  check_lookups(table);
}

}  // namespace sidekey::test
