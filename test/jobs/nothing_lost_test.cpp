// Ways in which a value or a write could change without a word.
#include <fmt/format.h>

#include <catch2/generators/catch_generators.hpp>
#include <thread>

#include "test/cli/shell_script.h"

namespace sidekey::test {
namespace {

Outcome try_to_load(const Sandbox& sandbox, std::string_view text, const Words& options = {}) {
  return sandbox.run(Words{"load", "t", write_file(sandbox / "more.csv", text)} + options);
}

Lines selected(const Sandbox& sandbox, const Words& options) {
  const Outcome outcome = sandbox.run(Words{"query", "t", "--format=csv"} + options);
  REQUIRE(outcome.status == 0);
  return split(outcome.out.substr(0, outcome.out.size() - 1), '\n');
}

}  // namespace

TEST_CASE("a killed load rests until it is asked for, and never replaces later writes") {
  const bool replaces = GENERATE(false, true);
  const Sandbox sandbox;
  sandbox.load_csv("t", "k,v\n1,old\n", {"--key=k"});
  std::string csv = "k,v\n";
  for (int k = 1; k <= 100; ++k) csv += fmt::format("{},new\n", k);
  Words load{"load", "t", write_file(sandbox / "new.csv", csv)};
  if (replaces) load.emplace_back("--replace");

  // A snapshot follows the start of a job, and the rate keeps this one going for 100 s.
  const Lines before = sandbox.store_files("snapshots");
  auto loading = sandbox.start(load + Words{"--max-rows-per-second=1"});
  while (sandbox.store_files("snapshots") == before && !loading->process().poll())
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  loading.reset();

  // With one slot, the build could only follow the load if that were given it.
  sandbox.ok({"build", "t", "i=>cf:[v]", "--threads=1"});
  run_script(sandbox, "put 't', '1', 'cf:v', 'kept'");
  CHECK(sandbox.rows({"job", "show", "2"}).at(0).at("state") ==
        (replaces ? "cancelled" : "running"));
  CHECK(selected(sandbox, {}) == Lines{"k,v", "1,kept"});
  sandbox.ok(load);
  CHECK(selected(sandbox, {"--count"}) == Lines{"count", "100"});
}

TEST_CASE("a later load does not drop zeros or digits to fit an inferred type") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "k,z,d\n1,501,1.5\n", {"--key=k"});
  check_failure(try_to_load(sandbox, "k,z\n2,00501\n"), 1, {"line 2", "00501", "--types"});
  check_failure(try_to_load(sandbox, "k,d\n2,9007199254740993\n"), 1, {"9007199254740993"});
  REQUIRE(try_to_load(sandbox, "k,z,d\n2,00501,0.25\n", {"--types=z=LONG"}).status == 0);
  CHECK(selected(sandbox, {}) == Lines{"k,z,d", "1,501,1.5", "2,501,0.25"});
}

TEST_CASE("retype rounds no whole number, and widens a FLOAT as it is") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "n,f\n9007199254740993,1.1\n", {"--types=f=FLOAT"});
  check_failure(sandbox.run({"retype", "t", "n=DOUBLE"}), 1, {"9007199254740993"});
  sandbox.ok({"retype", "t", "f=DOUBLE"});
  CHECK(selected(sandbox, {}) == Lines{"n,f", "9007199254740993,1.100000023841858"});
}

TEST_CASE("escapes of the wrong width are not taken for a number's own bytes") {
  const Sandbox sandbox;
  const Words hbase{"--columns=HBASE_ROW_KEY,cf:a"};
  const std::string two_bytes = "r\t\\x00\\x05\n";
  check_failure(try_to_load(sandbox, two_bytes, hbase + Words{"--binary", "--types=cf:a=LONG"}), 1,
                {"no LONG"});
  REQUIRE(try_to_load(sandbox, two_bytes, hbase).status == 0);
  check_failure(sandbox.run({"retype", "t", "a=LONG", "--binary"}), 1, {"no LONG"});
  sandbox.ok({"retype", "t", "a=SHORT", "--binary"});
  CHECK(selected(sandbox, {}) == Lines{"_row,a", "r,5"});
}

TEST_CASE("a prefix may end inside a composite key's text") {
  const Sandbox sandbox;
  sandbox.load_csv("t", "a,b\nUA,1\nUAL,2\nAA,1\n", {"--key=a,b"});
  CHECK(selected(sandbox, {"--filter=PrefixFilter('U')"}) == Lines{"a,b", "UA,1", "UAL,2"});
  CHECK(selected(sandbox, {"--filter=PrefixFilter('UA,')"}) == Lines{"a,b", "UA,1"});
}

TEST_CASE("Ruby's escapes give their bytes, and a regular expression matches any byte") {
  const Sandbox sandbox;
  run_script(
      sandbox,
      R"(create 't', 'f'; put 't', "k\001", 'f:a', "\101\x5\u00e9"; put 't', 'b', 'f:a', "a\xFFb")");
  CHECK(selected(sandbox, {"--filter=PrefixFilter('k')"}) ==
        Lines{"_row,a", "k\x01,A\x05\xC3\xA9"});
  CHECK(selected(sandbox, {"--filter=SingleColumnValueFilter('f','a',=,'regexstring:^a.b$')",
                           "--columns=_row"}) == Lines{"_row", "b"});
}

TEST_CASE("a row keeps its key's cells, and row numbers do not wrap") {
  const Sandbox keyed;
  keyed.load_csv("t", "k,v\n1,x\n", {"--key=k"});
  REQUIRE(try_to_load(keyed, "k,w\n1,y\n", {"--family=g"}).status == 0);
  check_failure(try_script(keyed, "deleteall 't', '1', 'cf'"), 1, {"row key"});

  const Sandbox numbered;
  numbered.load_csv("t", "v\nx\n");
  run_script(numbered, "put 't', '9223372036854775807', 'cf:v', 'z'");
  check_failure(try_to_load(numbered, "v\ny\n", {"--append"}), 1, {"row numbers"});
}

}  // namespace sidekey::test
