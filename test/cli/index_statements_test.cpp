#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "test/cli/query_stats.h"
#include "test/cli/shell_script.h"
#include "test/cluster/test_cluster.h"
#include "test/support/lake_file.h"

namespace sidekey::test {
namespace {

const std::string hive_table = "hive.schema.table";

// It has 4 stripes of 10 rows. Each has `first` + its number, among values that defeat statistics.
void write_part(const Sandbox& box, const std::string& path, size_t first) {
  write_lake_file(
      box / ("lake/" + path),
      {column_of("column1", "int64", 40,
                 [&](size_t row) { return row % 10 == 5 ? first + (row / 10) : row % 2 * 1000; })},
      {.stripe_rows = 10});
}

void attach_parts(const Sandbox& box) {
  for (size_t part = 1; part <= 4; ++part)
    write_part(box, fmt::format("p=part{}/day=2024-01-0{}/0.parquet", part, 1 + (part % 2)),
               part * 100);
  box.ok({"attach", hive_table, box / "lake"});
}

std::string numbers_csv(size_t rows) {
  std::string csv = "id,n\n";
  for (size_t row = 0; row < rows; ++row) csv += fmt::format("{},{}\n", row, row / 100);
  return csv;
}

// One field of SHOW INDEX, for each index in name order.
Lines listed(const Cli& cli, const std::string& field) {
  Lines values;
  for (const auto& index : cli.rows({"shell", "-e", "SHOW INDEX;"}))
    values.emplace_back(index.at(field).as_string());
  return values;
}

uint64_t stripes_for(const Sandbox& box, const std::string& where) {
  return query_stat(box, {hive_table, "--where", where}, "stripes_read");
}

size_t common_count(const Lines& first, const Lines& second) {
  return std::ranges::count_if(
      first, [&](const std::string& name) { return std::ranges::contains(second, name); });
}

}  // namespace

TEST_CASE("the statements of openLooKeng's reference work as they are typed") {
  const Sandbox box;
  attach_parts(box);
  const std::string plain = "bloom.fpp=0.001,level=STRIPE";
  const std::string loose = "bloom.fpp=0.01,level=STRIPE";
  const std::string start = "CREATE INDEX index_name USING bloom ON hive.schema.table (column1)";
  struct Case {
    std::string statement;
    std::string partitions;
    std::string properties;
    uint64_t stripes;  // That a value of p=part1 then takes.
  };
  for (
      const auto& [statement, partitions, properties, stripes] : std::vector<Case>{
          {start + ";", "all", plain, 1},
          {start + R"( WITH ("bloom.fpp"="0.01") WHERE p=part1;)", "p=part1", loose, 13},
          {start + " WHERE p in (part1, part2, part3);", "p=part1,p=part2,p=part3", plain, 5},
          {start + " WITH (bloom.fpp = 0.01) WHERE \"p\" = 'part1'", "p=part1", loose, 13},
          {start + " WITH ('bloom.fpp' = '1e-2') WHERE day = 2024-01-02", "day=2024-01-02", loose,
           9},
          {start + " WHERE day IN (DATE '2024-01-01')", "day=2024-01-01", plain, 8},
          {R"(CREATE INDEX IF NOT EXISTS index_name
USING BLOOM
ON hive.schema.table (column1)
WITH ( 'level' = ['PARTITION'], "autoload" = true, "bloom.fpp" = '0.001', "bloom.mmapEnabled" = false, )
WHERE p = part1;)",
           "p=part1", "autoload=true,bloom.fpp=0.001,bloom.mmapEnabled=false,level=PARTITION", 16},
          {R"(create index index_name using btree on hive.schema.table (column1) with ("level"='STRIPE') where day='2024-01-02')",
           "day=2024-01-02", "level=STRIPE", 9},
      }) {
    CAPTURE(statement);
    const auto shown = box.rows({"shell", "-e", statement + "\n;SHOW INDEX index_name;"}).at(0);
    CHECK(shown.at("partitions") == partitions.c_str());
    CHECK(shown.at("properties") == properties.c_str());
    CHECK(shown.at("status") == "OK");
    CHECK(stripes_for(box, "column1 = 102") == stripes);
    run_script(box, "UPDATE INDEX index_name;\nDROP INDEX index_name;");
  }

  for (const std::string kind : {"BITMAP", "BLOOM", "BTREE", "MINMAX"})
    run_script(box, fmt::format("CREATE INDEX {0} USING {0} ON {1} (column1)", kind, hive_table));
  CHECK(listed(box, "type") == Lines{"BITMAP", "BLOOM", "BTREE", "MINMAX"});
  const auto shown = box.rows({"shell", "-e", "show index BTREE"}).at(0);
  const passwd* user = ::getpwuid(::geteuid());
  CHECK(shown.at("user") == (user ? user->pw_name : std::to_string(::geteuid())).c_str());
  CHECK(shown.at("table") == hive_table.c_str());
  CHECK(shown.at("columns") == "column1");
  CHECK(shown.at("size").as_int64() > 0);
  CHECK(script_output(box, "SELECT p FROM hive.schema.table WHERE column1 IN (102, 403)") ==
        Lines{"p", "part1", "part4"});

  run_script(box, "DROP TABLE hive.schema.table");
  CHECK(listed(box, "name").empty());
  CHECK(box.store_files().empty());
}

TEST_CASE("a wrong index statement names its fault, and changes nothing") {
  const Sandbox box;
  attach_parts(box);
  box.load_csv("t", "a\n1\n");
  const std::string on = " ON hive.schema.table (column1) ";
  run_script(box, "CREATE INDEX whole USING bloom" + on + "; CREATE INDEX some USING bloom" + on +
                      "WHERE p = part1; CREATE INDEX twice USING btree" + on +
                      "; CREATE INDEX twice USING btree ON t (a)");
  const std::string before = box.state();
  const std::string bloom = "CREATE INDEX i USING bloom" + on;
  for (const auto& [statement, mentions] : std::vector<std::pair<std::string, Words>>{
           {bloom + "WITH (\"bloom.fp\" = 0.1)", {"no index property 'bloom.fp'", "bloom.fpp"}},
           {bloom + "WITH (bloom.fpp = 1)", {"bloom.fpp must be a number"}},
           {bloom + "WITH (level = 'FILE')", {"STRIPE or PARTITION"}},
           {bloom + "WITH (level = ['STRIPE', 'PARTITION'])", {"takes one value"}},
           {bloom + "WITH (autoload = true, AUTOLOAD = false)", {"given twice"}},
           {bloom + "WHERE column1 = 5", {"partition column", "'column1' is not one", "p, day"}},
           {bloom + "WHERE day = soon", {"DATE", "'soon'"}},
           {bloom + "WHERE p > part1", {"= or IN"}},
           {"CREATE INDEX i USING minmax" + on + "WITH (bloom.fpp = 0.1)", {"for bloom indexes"}},
           {"CREATE INDEX i USING hash" + on, {"expected BLOOM, MINMAX, BITMAP"}},
           {"CREATE INDEX i USING bloom ON t (b)", {"'b'"}},
           {"CREATE INDEX i USING bloom ON t (a) WHERE a = 1", {"has none"}},
           {"CREATE INDEX i USING bloom ON t (a) WITH (level = PARTITION)", {"has none"}},
           {"CREATE INDEX whole USING bloom" + on, {"already has an index 'whole'"}},
           {"DROP INDEX whole WHERE p = part1", {"entire table"}},
           {"DROP INDEX some WHERE p = part2", {"no partition 'p=part2'"}},
           {"DROP INDEX some WHERE day = 2024-01-01", {"partitions of 'p'"}},
           {"DROP INDEX twice", {"add ON table"}},
           {"UPDATE INDEX none", {"no index 'none'"}},
           {"SHOW INDEX none", {"no index 'none'"}},
       }) {
    CAPTURE(statement);
    check_failure(try_script(box, statement), 1, mentions);
  }
  run_script(box,
             "CREATE INDEX IF NOT EXISTS whole USING minmax" + on + "; DROP INDEX IF EXISTS i");
  CHECK(box.state() == before);
}

TEST_CASE("at level PARTITION an index is smaller, and skips whole partitions") {
  const Sandbox box;
  attach_parts(box);
  std::vector<int64_t> sizes;
  for (const auto& [level, stripes] : {std::pair("STRIPE", 1U), {"PARTITION", 4U}}) {
    const std::string create =
        fmt::format("CREATE INDEX i USING bloom ON {} (column1) WITH (level = {}); SHOW INDEX",
                    hive_table, level);
    sizes.push_back(box.rows({"shell", "--threads=1", "-e", create}).at(0).at("size").as_int64());
    CHECK(stripes_for(box, "column1 = 302") == stripes);
    run_script(box, "DROP INDEX i");
  }
  CHECK(sizes[1] < sizes[0]);
}

TEST_CASE("autoload and bloom.mmapEnabled say what a server keeps, and where") {
  const bool by_default = GENERATE(true, false);
  const Sandbox box;
  box.load_csv("t", numbers_csv(3000));
  // They are loaded in this order.
  run_script(box,
             "CREATE INDEX a_silent USING bloom ON t (n);"
             "CREATE INDEX b_off USING bloom ON t (n) WITH (autoload = false, bloom.mmapEnabled = "
             "true); CREATE INDEX c_on USING bloom ON t (n) WITH (autoload = true)");
  const std::string scratch = box / "scratch";
  std::filesystem::create_directory(scratch);
  const auto server =
      box.start(Words{"serve", "--listen=127.0.0.1:0", "--http=off"} +
                (by_default ? Words{"--scratch", scratch}
                            : Words{"-Djava.io.tmpdir=" + scratch, "--autoload=false"}));
  const Cli cli({"--connect", listening_address(*server)});
  const auto is_cached = [&](const std::string& index) {
    return server->err_so_far().contains("index " + index + " of t is in the cache");
  };
  const auto is_mapped = [&] {
    return read_file(fmt::format("/proc/{}/maps", server->process().id())).contains(scratch);
  };

  wait_for("an index to be loaded at the start", [&] { return is_cached("c_on"); });
  run_script(cli, "CREATE INDEX d_new USING minmax ON t (n) WITH (autoload = true)");
  wait_for("a new index to be loaded", [&] { return is_cached("d_new"); });
  CHECK(is_cached("a_silent") == by_default);
  CHECK(!is_cached("b_off"));

  for (const std::string index : {"c_on", "b_off"}) {
    CHECK(cli.rows({"query", "t", "--where", "n = 15", "--use-index", index}).size() == 100);
    CHECK(is_mapped() == (index == "b_off"));
  }
}

TEST_CASE("SHOW INDEX tells an index in progress from one that failed, and one that is ready") {
  const Sandbox box;
  box.load_csv("t", numbers_csv(100));
  // With no worker, a job gets nowhere.
  const auto server = box.start({"coordinator", "--listen=127.0.0.1:0", "--http=off"});
  const Cli cli({"--connect", listening_address(*server)});
  const Words create{"shell", "-e", "CREATE INDEX i USING btree ON t (n)"};
  const auto waiting = cli.start(create);
  wait_for("the build to show", [&] { return listed(cli, "status") == Lines{"In progress"}; });
  cli.ok({"job", "cancel", "2"});
  CHECK(wait_for_exit(*waiting).status == 1);
  CHECK(listed(cli, "status") == Lines{"INACTIVE"});

  const auto worker = cli.start({"worker"});
  const Lines user = listed(cli, "user");
  cli.ok(GENERATE_COPY(create, Words{"build", "t", "i"}));
  CHECK(listed(cli, "status") == Lines{"OK"});
  CHECK(listed(cli, "user") == user);
}

TEST_CASE("UPDATE INDEX reads only an attached table's changed files") {
  const Words build = GENERATE(
      Words{"shell", "-e", "CREATE INDEX i USING bitmap ON hive.schema.table (column1)"},
      Words{"build", hive_table, "i=>cf:[column1]"}, Words{"build", hive_table, "i", "--base"});
  CAPTURE(build);
  const Sandbox box;
  attach_parts(box);
  box.ok(build);
  const auto update = [&] {
    CHECK(listed(box, "status") == Lines{"Out-of-sync"});
    run_script(box, "UPDATE INDEX i");
    CHECK(listed(box, "status") == Lines{"OK"});
    return box.rows({"job", "list"}).back().at("rows");
  };

  write_part(box, "p=part5/0.parquet", 500);
  write_part(box, "p=part1/day=2024-01-02/0.parquet", 600);
  CHECK(box.shown(hive_table, "changed_rows") == Lines{"80"});
  CHECK(update() == 80);
  std::filesystem::remove_all(box / "lake/p=part2");
  CHECK(update() == 0);

  const Words query{hive_table, "--where", "column1 IN (101, 201, 301, 501, 601)", "--columns=p"};
  box.check_exact(query, "i", {"part1", "part3", "part5"});
  box.ok({"verify", hive_table});
}

TEST_CASE("UPDATE INDEX makes again only the parts in which a loaded table changed") {
  const Sandbox box;
  box.load_csv("t", numbers_csv(36'000), {"--key=id"});
  const Lines table_files = box.store_files();
  box.ok({"shell", "--threads=1", "-e", "CREATE INDEX i USING minmax ON t (n)"});
  const Lines before = box.store_files();
  REQUIRE(before.size() == table_files.size() + 4);

  run_script(box, "INSERT INTO t (id, n) VALUES (20000, 999)");
  CHECK(listed(box, "status") == Lines{"Out-of-sync"});
  run_script(box, "UPDATE INDEX i");
  CHECK(listed(box, "status") == Lines{"OK"});
  CHECK(common_count(before, box.store_files()) == before.size() - 1);
  box.check_exact({"t", "--where", "n > 900"}, "i", {"20000,999"});
  box.ok({"verify", "t"});

  const Lines updated = box.shown("t", "checksum");
  box.ok({"build", "t", "j=>cf:[n]"});
  run_script(box, "major_compact 't'");
  CHECK(box.shown("t", "checksum").at(0) == updated.at(0));
}

TEST_CASE("DROP INDEX frees the files of the partitions that it names, and goes with the last") {
  const Sandbox box;
  attach_parts(box);
  const std::string create = "CREATE INDEX index_name USING btree ON hive.schema.table (column1) ";
  run_script(box, create + "WHERE p IN (part1, part2)");
  run_script(box, create + "WHERE p = part3");
  CHECK(listed(box, "partitions") == Lines{"p=part1,p=part2,p=part3"});
  CHECK(stripes_for(box, "column1 = 999") == 4);
  const Lines before = box.store_files();

  run_script(box, "DROP INDEX index_name where p=part1;");
  CHECK(listed(box, "partitions") == Lines{"p=part2,p=part3"});
  CHECK(listed(box, "status") == Lines{"OK"});
  CHECK(stripes_for(box, "column1 = 999") == 8);
  const Lines after = box.store_files();
  CHECK(after.size() < before.size());
  CHECK(common_count(after, before) == after.size());
  box.check_exact({hive_table, "--where", "column1 IN (101, 201)", "--columns=p"}, "index_name",
                  {"part1", "part2"});
  box.ok({"verify", hive_table});

  run_script(box, "DROP INDEX index_name WHERE p IN (part2, part3)");
  CHECK(listed(box, "name").empty());
  CHECK(box.store_files().empty());
}

}  // namespace sidekey::test
