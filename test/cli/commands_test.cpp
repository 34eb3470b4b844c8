#include <catch2/catch_test_macros.hpp>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

constexpr std::string_view pets = "name,legs,home\nowl,2,tree\ncat,4,house\nant,6,hill\n";

}  // namespace

TEST_CASE("the HBase indexer's flags add, build, show and drop indexes") {
  const Sandbox sandbox;
  sandbox.load_csv("ns:pets", pets, {"--key", "name"});
  const Lines table_files = sandbox.store_files();
  const std::string on_pets = "-Dtablename.to.index=ns:pets";

  sandbox.ok({on_pets, "-Dindexspecs.to.add=a=>cf:[legs->Integer],[home]#b=>cf:[home->string]",
              "-Dindexspecs.covered.to.add=a=>cf:[name]",
              "-Dindexspecs.covered.family.to.add=b=>cf",
              R"(-Dindexspecs.splitkeys.to.set=a=>[\x015,\x013])"});
  CHECK(sandbox.shown("ns:pets", "state") == Lines{"INACTIVE", "INACTIVE"});
  CHECK(sandbox.store_files() == table_files);
  const Words query{"ns:pets", "--where", "legs = 4"};
  CHECK(sandbox.answer(query, "") == Lines{"cat,4,house"});
  check_failure(sandbox.run({"query", "ns:pets", "--use-index=a"}), 1, {"INACTIVE"});

  sandbox.ok({"org.apache.hadoop.hbase.hindex.global.mapreduce.GlobalTableIndexer", on_pets,
              "-Dindexnames.to.build=a", "-Dmapreduce.job.queuename=night"});
  sandbox.ok({on_pets, "-Dindexspecs.to.addandbuild=c=>[home]",
              "-Dindexspecs.coveredallcolumn.to.add=c=>true"});
  CHECK(sandbox.shown("ns:pets", "state") == Lines{"ACTIVE", "INACTIVE", "ACTIVE"});
  CHECK(sandbox.shown("ns:pets", "covered") == Lines{"cf:[name]", "cf:*", "*"});
  sandbox.check_exact(query, "a", {"cat,4,house"});

  const auto first = sandbox.rows({"-Dtablename.to.show=ns:pets"}).at(0);
  CHECK(first.at("columns") == "cf:[legs->INTEGER],[home->STRING]");
  CHECK(first.at("split_keys") == R"([\x013,\x015])");
  CHECK(first.at("partitions") == 3);

  sandbox.ok({on_pets, "-Dindexnames.to.drop=a#b#c"});
  CHECK(sandbox.shown("ns:pets", "name").empty());
  CHECK(sandbox.store_files() == table_files);
}

TEST_CASE("every command that the overview lists has help with an example") {
  const Outcome overview = Sidekey({"--help"}).wait();
  REQUIRE(overview.status == 0);
  size_t commands = 0;
  for (const std::string& line : split(overview.out, '\n')) {
    if (!line.starts_with("  ")) continue;
    const std::string name = split(line, ' ').at(2);
    const Outcome help = Sidekey({name, "--help"}).wait();
    CAPTURE(name, help.out, help.err);
    CHECK(help.status == 0);
    CHECK(help.out.starts_with("Usage: sidekey "));
    const std::string example = help.out.substr(help.out.find("Example:\n"));
    CHECK(example.contains("sidekey " + (name.starts_with("-D") ? "-D" : name)));
    ++commands;
  }
  CHECK(commands >= 15);
}

TEST_CASE("flags outrank the environment, which outranks the config file") {
  const Sandbox sandbox;
  sandbox.load_csv("pets", pets, {"--key", "name"});
  const auto query = [&](const std::string& config, const std::string& data, const Words& flags) {
    return run_program(Words{"SIDEKEY_CONNECT=", "SIDEKEY_DATA=" + data, binary_path(), "query",
                             "pets", "--where=legs = 2", "--columns=name", "--config",
                             write_file(sandbox / "sidekey.conf", config)} +
                       flags);
  };
  const std::string data = sandbox / "data";
  const std::string nowhere = sandbox / "nowhere";
  const std::string config = "# Shared with the servers\nlisten = 127.0.0.1:0\nformat = jsonl\n";

  CHECK(query(config + "data = " + data, "", {}).out == "{\"name\":\"owl\"}\n");
  CHECK(query(config + "data = " + nowhere, data, {"--format=csv"}).out == "name\nowl\n");
  CHECK(query(config, nowhere, {"--data", data}).status == 0);
  check_failure(query(config + "data = " + data, nowhere, {}), 1, {"no sidekey data", "nowhere"});
  check_failure(query("formta = csv", data, {}), 2, {"sidekey.conf", "'formta'"});
}

TEST_CASE("the demo answers one query alike with and without its index") {
  // The script works in the build folder beside its own, so it gets a copy of both.
  const TemporaryDirectory root;
  std::filesystem::copy(source_path("demo"), root / "demo",
                        std::filesystem::copy_options::recursive);
  std::filesystem::create_directory(root / "build");
  std::filesystem::create_symlink(binary_path(), root / "build/sidekey");
  const Outcome demo = run_program({root / "demo/flights.sh"});
  INFO(demo.out << demo.err);
  REQUIRE(demo.status == 0);
  CHECK(demo.out.contains("Loaded 29425 rows"));
  CHECK(demo.out.contains("it lacks 2 of 7 files"));

  std::vector<Lines> answers;
  Lines stats;
  for (const std::string& line : split(demo.out, '\n')) {
    if (line.starts_with("$ sidekey attach")) break;
    if (line.starts_with("$ sidekey query"))
      answers.emplace_back();
    else if (line.starts_with('{'))
      stats.push_back(line);
    else if (stats.size() < answers.size())
      answers.back().push_back(line);
  }
  REQUIRE(stats.size() == 2);
  CHECK(stats[0].contains(R"("indexes":["by_tail"],"rows_read":0,)"));
  CHECK(stats[1].contains(R"("indexes":[],"rows_read":29425,)"));
  CHECK(answers.at(0).size() > 1);
  check_same_lines(answers.at(0), answers.at(1));
}

}  // namespace sidekey::test
