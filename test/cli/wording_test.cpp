// What the command line says to people.
#include <catch2/catch_test_macros.hpp>

#include "cli/output.h"
#include "server/http/json_output.h"
#include "test/support/sandbox.h"

namespace sidekey::test {

TEST_CASE("each front end words a setting for itself, and leaves other text alone") {
  const std::string message =
      SETTING("no-index") " and " SETTING("types") "; \uFDD0 \uFDD0x --y \uFDD1";
  CHECK(with_flags(message) == "--no-index and --types; \uFDD0 \uFDD0x --y \uFDD1");
  CHECK(word_settings(message, as_member_or_flag) ==
        "no_index and --types; \uFDD0 \uFDD0x --y \uFDD1");
}

TEST_CASE("a setting is a flag in an error, a job's message, a plan and a file of rejects") {
  const Sandbox box;
  const std::string csv = write_file(box / "a.csv", "id,v\n1,a\n2,b,,\n3,c\n");
  check_failure(box.run({"load", "t", csv}), 1, {"--ragged", "--rejects FILE"});
  for (const std::string format : {"table", "csv", "jsonl"}) {
    CHECK(box.run({"job", "list", "--format", format}).out.contains("--ragged"));
    CHECK(box.run({"job", "show", "1", "--format", format}).out.contains("--ragged") ==
          (format != "csv"));
  }
  box.ok({"load", "t", csv, "--rejects", box / "rejects"});
  CHECK(read_file(box / "rejects").contains("--ragged"));
  box.ok({"build", "t", "i=>[v]"});
  CHECK(box.run({"query", "t", "--explain", "--no-index"}).out.contains("--no-index was given"));
}

TEST_CASE("a cell that looks like a marked setting stays as it is") {
  const Sandbox box;
  const std::string cell = SETTING("key");
  box.load_csv("t", "id,v\n1," + cell + "\n2," + cell + ",x\n3," + cell + "\n",
               {"--rejects", box / "rejects"});
  CHECK(Outcome{.out = read_file(box / "rejects")}.rows().at(0).at("text").as_string() ==
        "2," + cell + ",x");
  CHECK(box.rows({"profile", "t"}).at(1).at("max").as_string() == cell);
  CHECK_FALSE(box.run({"retype", "t", "v=LONG"}).err.contains("--key"));
}

TEST_CASE("show and job list are short for people, and whole when wide or for programs") {
  const Sandbox box;
  box.load_csv("t", "id,v\n1,a\n");
  box.ok({"build", "t", "i=>[v]"});
  for (const auto& [command, rare] : {std::pair(Words{"show", "t"}, "checksum"),
                                      std::pair(Words{"job", "list"}, "tasks_redone")}) {
    const std::string header = split(box.run(command).out, '\n').at(0);
    CAPTURE(header);
    CHECK(header.size() <= 80);
    CHECK(header.contains("state"));
    CHECK_FALSE(header.contains(rare));
    for (const std::string option : {"--wide", "--format=csv", "--format=jsonl"})
      CHECK(box.run(command + Words{option}).out.contains(rare));
  }
}

TEST_CASE("a statement says on stderr what it did") {
  const Sandbox box;
  box.load_csv("t", "id,v\n1,a\n", {"--key=id"});
  for (const auto& [statement, said] : std::vector<std::pair<std::string, std::string>>{
           {"INSERT INTO t (id, v) VALUES (2, 'b'), (3, 'c')", "Inserted 2 rows into t."},
           {"CREATE INDEX IF NOT EXISTS i USING BLOOM ON t (v)", "Created index i on t."},
           {"CREATE INDEX IF NOT EXISTS i USING BLOOM ON t (v)",
            "t already has an index i, so nothing was done."},
           {"UPDATE INDEX i", "Index i on t is up to date."},
           {"DROP INDEX i", "Dropped index i from t."},
           {"DROP INDEX IF EXISTS i", "There is no index i, so nothing was dropped."},
           {"disable 't'", "Disabled table t."},
           {"DROP TABLE t", "Dropped table t."},
           {"DROP TABLE IF EXISTS t", "There is no table t, so nothing was dropped."}}) {
    const Outcome outcome = box.run({"shell", "-e", statement});
    CHECK(outcome.err == said + "\n");
    CHECK(outcome.out.empty());
  }
}

}  // namespace sidekey::test
