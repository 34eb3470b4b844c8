#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>

#include "test/support/parquet.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

struct Refusal {
  Words command;
  Words mentions;
  int status = 1;
};

void check_refused_without_change(const Sandbox& sandbox, const std::vector<Refusal>& refusals) {
  sandbox.load_csv("pets", "name,legs,born\nowl,2,2020-01-05\ncat,4,\n", {"--key", "name"});
  sandbox.ok({"build", "pets", "by_legs=>cf:[legs]"});
  const std::string state = sandbox.state();
  const Lines files = sandbox.store_files();
  for (const auto& [command, mentions, status] : refusals) {
    INFO(fmt::format("sidekey {}", fmt::join(command, " ")));
    const Outcome outcome = sandbox.run(command);
    check_failure(outcome, status, mentions);
    CHECK(outcome.out.empty());
    CHECK(sandbox.store_files() == files);
  }
  CHECK(sandbox.state() == state);
}

std::string numbered_rows(int count) {
  std::string csv = "id,n\n";
  for (int i = 0; i < count; ++i) csv += fmt::format("{},{}\n", i, i * 7919 % 10'007);
  return csv;
}

std::string first_half(const std::string& bytes) { return bytes.substr(0, bytes.size() / 2); }

}  // namespace

TEST_CASE("a wrong spec is refused at its place, and changes nothing") {
  const auto build = [](const Words& arguments) { return Words{"build", "pets"} + arguments; };
  check_refused_without_change(
      Sandbox(),
      {
          {build({"i=>cf:[legs"}), {"character 12", "expected ']'", "i=>cf:[legs\n             ^"}},
          {build({"i=cf:[legs]"}), {"character 2", "expected '=>'"}},
          {build({"i=>"}), {"expected a family"}},
          {build({"i=>cf:[]"}), {"expected a column"}},
          {build({"i=>cf:[legs]#"}), {"expected an index name"}},
          {build({"i=>cf:[legs->NUMBER]"}), {"character 14", "INTEGER"}},
          {build({"i=>cf:[born->LONG]"}), {"'cf:born' is a DATE"}},
          {build({"i=>cf:[legs],[legs]"}), {"listed twice"}},
          {build({"good=>cf:[name]#i=>cf:[wings]"}), {"no column 'cf:wings'", "name, legs, born"}},
          {build({"i=>other:[legs]"}), {"no family 'other'", "cf"}},
          {build({"i=>cf:[legs]#i=>cf:[name]"}), {"'i' is named twice"}},
          {build({"good=>cf:[name]#by_legs=>cf:[name]"}), {"already has an index 'by_legs'"}},
          {build({"by_legs=>cf:[legs]"}), {"already has an index 'by_legs'"}},
          {build({"i=>cf:[legs]", "--covered", "j=>cf:[name]"}), {"no index 'j'"}},
          {build({"i=>cf:[legs]", "--covered", "i=>cf:[wings]"}), {"no column 'cf:wings'"}},
          {build({"i=>cf:[legs]", "--covered-family", "i=>other"}), {"no family 'other'"}},
          {build({"i=>cf:[legs]", "--covered-all", "i=>yes"}), {"true or false"}},
          {build({"i=>cf:[legs]", "--split-keys", "i=>[4]"}), {R"(must start with \x01)"}},
          {build({"i=>cf:[legs]", "--split-keys", R"(i=>[\x01a])"}), {"LONG", "'a'"}},
      });
}

TEST_CASE("unknown names, wrong conditions and wrong usage are refused, and change nothing") {
  const Sandbox sandbox;
  check_refused_without_change(
      sandbox,
      {
          {{"build", "pest", "i=>cf:[legs]"}, {"no table 'pest'", "pets"}},
          {{"query", "pest"}, {"no table 'pest'"}},
          {{"show", "pest"}, {"no table 'pest'"}},
          {{"verify", "pest"}, {"no table 'pest'"}},
          {{"drop", "pets", "by_legs", "by_wings"}, {"no index 'by_wings'", "by_legs"}},
          {{"build", "pets", "by_wings"}, {"no index 'by_wings'"}},
          {{"verify", "pets", "by_wings"}, {"no index 'by_wings'"}},
          {{"export", "pets", "by_wings", sandbox / "out"}, {"no index 'by_wings'"}},
          {{"query", "pets", "--use-index", "by_wings"}, {"no index 'by_wings'"}},
          {{"query", "pets", "--columns", "wings"}, {"no column 'wings'"}},
          {{"query", "pets", "--where", "other:legs = 2"}, {"no family 'other'"}},
          {{"query", "pets", "--where", "legs = 'two'"}, {"character 8", "LONG", "'two'"}},
          {{"query", "pets", "--where", "name = 'owl"}, {"never closed"}},
          {{"query", "pets", "--where", "legs = NULL"}, {"IS NULL"}},
          {{"query", "pets", "--where", std::string(5000, '(')}, {"nest at most"}},
          {{"job", "show", "99"}, {"99"}},
          {{"bild"}, {"'bild' is not a command"}, 2},
          {{"build", "pets"}, {"build needs", "sidekey build --help"}, 2},
          {{"query", "pets", "--were", "legs = 2"}, {"--were"}, 2},
          {{"query", "pets", "--limit", "few"}, {"--limit", "'few'"}, 2},
          {{"query", "pets", "--no-index", "--use-index", "by_legs"}, {"not both"}, 2},
          {{"build", "pets", "i=>cf:[legs]", "--format", "xml"}, {"--format", "'xml'"}, 2},
          {{"build", "pets", "i=>cf:[legs]", "--memory", "lots"}, {"--memory", "'lots'"}, 2},
          {{"-Dtablename.to.index=pets", "-Dindexspecs.to.ad=i=>[legs]"}, {"indexspecs.to.ad"}, 2},
      });
  CHECK(!std::filesystem::exists(sandbox / "out"));
}

TEST_CASE("a load of wrong or damaged input is refused by name, and changes nothing") {
  const Sandbox sandbox;
  const auto load = [&](const std::string& name, const std::string& bytes, const Words& more = {}) {
    return Words{"load", "t", write_file(sandbox / name, bytes)} + more;
  };
  const auto flipped = [&](const std::string& name, const std::string& bytes) {
    Words command = load(name, bytes);
    flip_middle_byte(sandbox / name);
    return command;
  };
  const std::string csv = numbered_rows(20'000);
  const std::string good = write_file(sandbox / "good.csv", csv);
  const std::string gzip = run_program({"gzip", "-c", good}).out;
  TextColumn lines{.name = "line"};
  for (std::string& line : split(csv, '\n')) lines.cells.emplace_back(std::move(line));
  const std::string parquet = read_file(write_parquet(sandbox / "good.parquet", {lines}));

  check_refused_without_change(
      sandbox,
      {
          {load("twice.csv", csv + "17,0\n", {"--key", "id"}),
           {"row key '17' is repeated", "line 19 of", "line 20002 of", "--on-duplicate"}},
          {load("more.csv", "id,n\n17,0\n", {good, "--key", "id"}),
           {"'17' is repeated", "more.csv", "good.csv"}},
          {load("keyless.csv", "id,n\n1,2\n,3\n", {"--key", "id"}), {"line 3 of", "'id'"}},
          {{"load", "t", good, "--key", "di"}, {"--key", "'di'", "'id', 'n'"}},
          {{"load", "t", good, "--types", "n=BYTE"}, {"line 3 of", "'7919'", "BYTE"}},
          {{"load", "t", good, "--types", "n=NUMBER"}, {"--types", "INTEGER"}, 2},
          {{"load", "t", good, sandbox / "absent.csv"}, {"absent.csv"}},
          {load("empty.csv", ""), {"empty.csv", "is empty"}},
          {load("names.csv", "a,a\n1,2\n"), {"names.csv", "two columns named 'a'"}},
          {load("short.csv", csv + "1\n", {good}), {"short.csv", "20002"}},
          {load("long.csv", "a,b\n1,2\n3,4,5\n"), {"long.csv", "3,4,5"}},
          {load("quote.csv", "a,b\n1,2\n3,\"x\n5,6\n"), {"line 3 of", "never closed"}},
          {load("stray.csv", "a,b\n1,\"x\n2,y\n3,\"z\n"), {"stray.csv", "after a closing quote"}},
          {load("nickname.csv", "a,b\n1,\"Big\" Joe\n"), {"nickname.csv", R"("Big" )"}},
          {load("binary.csv", parquet), {"binary.csv", "not UTF-8"}},
          {load("cut.csv.gz", first_half(gzip)), {"cut.csv.gz"}},
          {load("end.csv.gz", gzip.substr(0, gzip.size() - 4)), {"end.csv.gz"}},
          {flipped("flipped.csv.gz", gzip), {"flipped.csv.gz"}},
          {load("cut.parquet", first_half(parquet)), {"cut.parquet"}},
          {flipped("flipped.parquet", parquet), {"flipped.parquet"}},
      });
}

}  // namespace sidekey::test
