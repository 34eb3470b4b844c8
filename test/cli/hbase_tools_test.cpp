#include <catch2/generators/catch_generators.hpp>

#include "test/cli/shell_script.h"
#include "test/cluster/test_cluster.h"
#include "test/support/parquet.h"
#include "test/support/stock_rocksdb.h"

namespace sidekey::test {
namespace {

const std::string indexer = "org.apache.hadoop.hbase.hindex.global.mapreduce.GlobalTableIndexer";
const std::string boostkit_indexer = "com.huawei.boostkit.hindex.mapreduce.GlobalTableIndexer";

// A data directory, or a cluster.
class Place {
 public:
  explicit Place(bool clustered)
      : cluster_(clustered ? std::make_unique<TestCluster>(Coordinators::one, 1) : nullptr) {}
  [[nodiscard]] Cli cli() const {
    return cluster_ ? cluster_->cli() : Cli({"--data", directory_ / "data"});
  }

 private:
  TemporaryDirectory directory_;
  std::unique_ptr<TestCluster> cluster_;
};

Lines field_of(const std::vector<boost::json::value>& rows, const std::string& field) {
  Lines values;
  for (const auto& row : rows) values.emplace_back(row.at(field).as_string());
  return values;
}

Words on_t(const std::string& setting) { return {"-Dtablename.to.index=t", "-D" + setting}; }

void load_numbers(const Sandbox& sandbox) {
  std::string csv = "id,n\n";
  for (int i = 0; i < 1000; ++i) csv += fmt::format("r{:03},{}\n", i, i);
  sandbox.load_csv("t", csv, {"--key", "id"});
}

}  // namespace

TEST_CASE("the HBase indexer's documented commands work as typed") {
  const bool clustered = GENERATE(false, true);
  CAPTURE(clustered);
  const Place place(clustered);
  const Cli cli = place.cli();
  const Words add{
      indexer,
      "-Dtablename.to.index=table",
      R"(-Dindexspecs.to.add=idx1=>cf1:[c1->string],[c2]#idx2=>cf2:[c1->string],[c2]#idx3=>cf1:[c1];cf2:[c1])",
      "-Dindexspecs.covered.family.to.add=idx2=>cf1",
      "-Dindexspecs.covered.to.add=idx1=>cf1:[c3],[c4]",
      "-Dindexspecs.coveredallcolumn.to.add=idx3=>true",
      R"(-Dindexspecs.splitkeys.to.set=idx1=>[\x010,\x011,\x012]#idx2=>[\x01a,\x01b,\x01c]#idx3=>[\x01d,\x01e,\x01f])"};
  const Words show{indexer, "-Dtablename.to.show=table"};
  const Words drop{indexer, "-Dtablename.to.index=table", "-Dindexnames.to.drop=idx1#idx2"};

  run_script(cli, "create 'table', 'cf1', {NAME => 'cf2', TTL => 86400}");
  cli.ok(add);
  const auto shown = cli.rows(show);
  CHECK(field_of(shown, "state") == Lines(3, "ACTIVE"));
  CHECK(field_of(shown, "columns").at(2) == "cf1:[c1->STRING];cf2:[c1->STRING]");
  CHECK(field_of(shown, "covered") == Lines{"cf1:[c3],[c4]", "cf1:*", "*"});
  CHECK(field_of(shown, "ttl") == Lines{"FOREVER", "86400", "86400"});
  CHECK(field_of(shown, "split_keys").at(1) == R"([\x01a,\x01b,\x01c])");

  std::string insert =
      "INSERT INTO table (_row, cf1:c1, cf1:c2, cf1:c3) VALUES ('bare', NULL, 0, 0)";
  for (int i = 0; i < 3000; ++i) insert += fmt::format(",('r{}',{},{},{})", i, i / 2, i % 2, i);
  run_script(cli, insert);
  const auto is = [](const std::string& column, const std::string& test) {
    return fmt::format("SingleColumnValueFilter('cf1','{}',{})", column, test);
  };
  const std::string seven = is("c1", "=,'binary:7'");
  const auto scan = [&](const std::string& filter) {
    return scanned_rows(cli, "scan 'table', {FILTER => \"" + filter + "\"}");
  };
  CHECK(scan(seven) == Lines{"bare", "r14", "r15"});

  cli.ok(drop);
  CHECK(field_of(cli.rows(show), "name") == Lines{"idx3"});
  cli.ok({"drop", "table", "idx3"});
  CHECK(field_of(cli.rows(add), "state") == Lines(3, "INACTIVE"));
  cli.ok({indexer, "-Dtablename.to.index=table", "-Dindexnames.to.build=idx1"});
  CHECK(field_of(cli.rows(show), "state") == Lines{"ACTIVE", "INACTIVE", "INACTIVE"});

  const std::vector<std::tuple<std::string, bool, Lines>> filters{
      {seven, true, {"bare", "r14", "r15"}},
      {seven + " AND " + is("c2", ">,'binary:0'"), true, {"r15"}},
      {seven + " AND " + is("c3", "=,'binary:14'"), true, {"r14"}},
      {seven + " OR " + is("c1", "=,'binary:50'"), true, {"bare", "r100", "r101", "r14", "r15"}},
      {seven + " OR " + is("c3", "=,'binary:2'"), false, {"bare", "r14", "r15", "r2"}},
      {is("c2", "=,'binary:2'"), false, {}},
  };
  for (const auto& [filter, indexed, expected] : filters) {
    INFO(filter);
    CHECK(scan(filter) == expected);
    const Outcome query = cli.run({"query", "table", "--filter", filter, "--stats"});
    CHECK(query.err.contains(indexed ? R"("indexes":["idx1"])" : R"("indexes":[])"));
  }
}

TEST_CASE("BoostKit's documented commands work as typed") {
  const bool clustered = GENERATE(false, true);
  CAPTURE(clustered);
  const Place place(clustered);
  const Cli cli = place.cli();
  const auto with = [&](const std::string& flag) {
    return cli.rows(
        {boostkit_indexer, "-Dtablename.to.index=tablename",
         flag + "=idx_0=>cf_0:[q_0->STRING],[q_1];cf_1:[q_0->STRING],[q_1]#idx_1=>cf_0:[q_1->"
                "STRING],[q_2];cf_1:[q_1->STRING],[q_2]",
         "-Dindexspecs.covered.to.add=idx_0=>cf_0:[q_0];cf_1:[q_0]#idx_1=>cf_0:[q_0];cf_1:[q_0]"});
  };
  run_script(cli, "create 'tablename','cf_0','cf_1'");
  CHECK(field_of(with("-Dindexspecs.to.add"), "state") == Lines(2, "ACTIVE"));
  run_script(cli, "put 'tablename','r','cf_1:q_0','x'; DROP INDEX idx_0; DROP INDEX idx_1");

  const auto built = with("-Dindexspecs.to.addandbuild");
  CHECK(field_of(built, "state") == Lines(2, "ACTIVE"));
  CHECK(built.at(1).at("entries") == 1);
  cli.ok({"verify", "tablename"});
}

TEST_CASE("an index is kept up and used as its state says") {
  const Sandbox sandbox;
  load_numbers(sandbox);
  const auto check_state = [&](const std::string& state, bool kept_up, bool used) {
    INFO(state);
    CHECK(sandbox.shown("t", "state") == Lines{state});
    const Outcome misfit = try_script(sandbox, "put 't','x','cf:n','40000'; deleteall 't','x'");
    CHECK(misfit.err.contains("does not fit") == kept_up);
    run_script(sandbox, "put 't','r001','cf:n','7'");
    check_same_lines(sandbox.answer({"t", "--where=n = 7", "--columns=id"}, used ? "i" : ""),
                     {"r001", "r007"});
    if (!used) check_failure(sandbox.run({"query", "t", "--use-index=i"}), 1, {state});
  };

  sandbox.ok(on_t("indexspecs.to.add=i=>cf:[n->SHORT]"));
  check_state("INACTIVE", false, false);
  for (const std::string flag : {"active", "unusable"})
    check_failure(sandbox.run(on_t("indexnames.to." + flag + "=i")), 1, {"only a build"});
  check_failure(sandbox.run(on_t("indexnames.to.build=j=>cf:[n]")), 1, {"^"});
  sandbox.ok(on_t("indexnames.to.build=i"));
  check_state("ACTIVE", true, true);
  check_failure(sandbox.run(on_t("indexnames.to.build=i")), 1, {"only an INACTIVE"});
  sandbox.ok(on_t("indexnames.to.unusable=i"));
  check_state("UNUSABLE", true, false);
  check_failure(sandbox.run(on_t("indexnames.to.active=i#absent")), 1, {"absent"});
  CHECK(sandbox.shown("t", "state") == Lines{"UNUSABLE"});
  sandbox.ok(on_t("indexnames.to.active=i"));
  check_state("ACTIVE", true, true);
  sandbox.ok(on_t("indexnames.to.inactive=i"));
  check_state("INACTIVE", false, false);
}

TEST_CASE("a BUILDING index is kept up and not used, and is INACTIVE once its build is stopped") {
  const TemporaryDirectory files;
  const TestCluster cluster(Coordinators::one, /*workers=*/1);
  const Cli cli = cluster.cli();
  std::string csv = "id,n\n";
  for (int i = 0; i < 20'000; ++i) csv += fmt::format("{0},{0}\n", i);
  cli.ok({"load", "t", write_file(files / "t.csv", csv), "--key=id"});
  const auto states = [&] { return field_of(cli.rows({"show", "t"}), "state"); };
  const auto start_crawling = [&](const std::string& setting) {
    return split(cli.run(on_t(setting) + Words{"--detach", "--max-rows-per-second=1"}).out, '\n')
        .at(0);
  };

  const std::string job = start_crawling("indexspecs.to.addandbuild=i=>cf:[n->SHORT]");
  CHECK(states() == Lines{"BUILDING"});
  check_failure(cli.run({"query", "t", "--use-index=i"}), 1, {"BUILDING"});
  check_failure(cli.run(on_t("indexnames.to.active=i")), 1, {"BUILDING"});
  check_failure(try_script(cli, "put 't','1','cf:n','40000'"), 1, {"does not fit"});
  cli.ok({"job", "cancel", job});
  CHECK(states() == Lines{"INACTIVE"});

  const std::string second = start_crawling("indexnames.to.build=i");
  cli.ok(on_t("indexnames.to.inactive=i"));
  check_failure(cli.run({"job", "wait", second}), 1, {"cancelled"});
  CHECK(states() == Lines{"INACTIVE"});
}

TEST_CASE("the consistency tool reports what its source finds, and repairs with -r") {
  const Sandbox sandbox;
  load_numbers(sandbox);
  const std::string path = sandbox.store_path(sandbox.build_files({"t", "i=>cf:[n]"}).at(0));
  Entries entries = ingest({path});
  entries.emplace_back(entries.back().first + "ghost", entries.back().second);
  entries.erase(entries.begin());
  write_sst(path, entries);

  const Words tool{"org.apache.hadoop.hbase.hindex.global.tools.GlobalHIndexConsistencyTool",
                   "-dt",
                   "t",
                   "-n",
                   "i",
                   "--format=csv"};
  for (const auto& [source, found] :
       std::vector<std::pair<std::string, Lines>>{{"BOTH", {"i,missing,r000", "i,extra,r999ghost"}},
                                                  {"DATA_TABLE_SOURCE", {"i,missing,r000"}},
                                                  {"INDEX_TABLE_SOURCE", {"i,extra,r999ghost"}}}) {
    const Outcome outcome = sandbox.run(tool + Words{"-src", source});
    CHECK(outcome.status == 1);
    check_same_lines(split(outcome.out, '\n'), Lines{"index,problem,row"} + found);
  }
  check_failure(sandbox.run(tool + Words{"-src", "NEITHER"}), 2, {"DATA_TABLE_SOURCE"});
  CHECK(sandbox.run({"GlobalHIndexConsistencyTool", "--help"}).out.contains("-dt"));

  check_failure(sandbox.run(tool + Words{"-r"}), 0, {"Repaired i"});
  sandbox.ok(tool);
  sandbox.check_exact({"t", "--where=n < 1 OR n > 998", "--columns=_row"}, "i", {"r000", "r999"});
}

TEST_CASE("verify --repair rebuilds an index whose file is damaged") {
  const Sandbox sandbox;
  load_numbers(sandbox);
  const std::string file = sandbox.build_files({"t", "i=>cf:[n]"}).at(0);
  const Lines checksum = sandbox.shown("t", "checksum");
  flip_middle_byte(sandbox.store_path(file));

  check_failure(sandbox.run({"verify", "t", "--repair"}), 0, {file, "Repaired"});
  sandbox.ok({"verify", "t"});
  CHECK(sandbox.shown("t", "checksum") == checksum);
}

TEST_CASE("an export is up to date when its index is behind, or has several segments") {
  const bool updated = GENERATE(false, true);
  CAPTURE(updated);
  const Sandbox sandbox;
  load_numbers(sandbox);
  sandbox.ok({"build", "t", "i=>cf:[n]"});
  run_script(sandbox, "put 't','r500','cf:n','-1'; deleteall 't','r000'");
  if (updated) run_script(sandbox, "UPDATE INDEX i");
  REQUIRE(sandbox.shown("t", "segments") == Lines{updated ? "2" : "1"});

  sandbox.ok({"export", "t", "i", sandbox / "parquet", "--as=parquet"});
  const auto columns = read_parquet(sandbox / "parquet/000001.parquet");
  Lines numbers;
  for (const Text& cell : columns.at(0).cells) numbers.push_back(cell.value_or("null"));
  Lines expected{"-1"};
  for (int n = 1; n < 1000; ++n)
    if (n != 500) expected.push_back(std::to_string(n));
  check_same_lines(numbers, expected);

  sandbox.ok({"export", "t", "i", sandbox / "sst"});
  const Entries entries = ingest_directory(sandbox / "sst");
  REQUIRE(entries.size() == 999);
  CHECK(entries[0].first.ends_with("r500"));
  CHECK(entries[1].first.ends_with("r001"));
}

}  // namespace sidekey::test
