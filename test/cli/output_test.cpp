// Output that goes to a terminal, a spreadsheet, a closed pipe or a full disk.
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <csignal>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

// The reader has gone before the command starts.
const std::string closed_pipe = "exec 3> >(:); wait $!; ";

// `script` runs the command as "$@".
Outcome run_in_bash(const Sandbox& box, const std::string& script, const Words& words) {
  return run_program(
      Words{"SIDEKEY_DATA=" + box / "data", "bash", "-c", script, "bash", binary_path()} + words);
}

// Makes a table, and gives a command for each way of printing.
std::vector<Words> printing_commands(const Sandbox& box) {
  std::string csv = "id,a\n";
  for (int id = 0; id < 20'000; ++id) csv += fmt::format("{},v{}\n", id, id);
  box.load_csv("t", csv, {"--key=id"});
  box.ok({"query", "t", "--where", "a = 'v7'"});
  box.ok({"build", "t", "by_id=>cf:[id]"});
  return {{"--help"},
          {"--version"},
          {"query", "--help"},
          {"completion", "bash"},
          {"api-token"},
          {"tables"},
          {"show", "t"},
          {"-Dtablename.to.show=t"},
          {"query", "t"},
          {"query", "t", "--format=csv"},
          {"query", "t", "--format=jsonl", "--limit=1"},
          {"query", "t", "--format=spreadsheet", "--count"},
          {"profile", "t"},
          {"recommend", "t", "--format=csv"},
          {"job", "list"},
          {"job", "show", "1", "--format=jsonl"},
          {"cluster"},
          {"build", "t", "by_a=>cf:[a]", "--dry-run"},
          {"shell", "-e", "scan 't'"},
          {"shell", "-e", "list"},
          {"shell", "-e", "SELECT * FROM t"}};
}

bool is_safe_for_a_terminal(std::string_view text) {
  return !text.contains("\xC2\x9B") && !text.contains('\xFF') &&
         std::ranges::none_of(
             text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == '\x7F'; });
}

}  // namespace

TEST_CASE("a closed pipe ends a command quietly, and leaves its data in order") {
  const Sandbox box;
  const std::vector<Words> commands = printing_commands(box);
  const std::string before = box.state();
  for (bool ignored = false; const Words& command : commands) {
    // Some callers, such as systemd, start their children with the signal ignored.
    const std::string start = (ignored = !ignored) ? "trap '' PIPE; " : "";
    const Outcome outcome = run_in_bash(box, start + closed_pipe + R"("$@" >&3)", command);
    INFO(fmt::format("{}{}: {}", start, command, outcome.err));
    CHECK(outcome.err.empty());
    CHECK(outcome.status == 128 + SIGPIPE);
  }
  CHECK(box.state() == before);

  const Outcome head = run_in_bash(box, R"("$@" | head -n 2)", {"query", "t", "--format=csv"});
  CHECK(head.out + head.err == "id,a\n0,v0\n");

  // A script stops where its output does, and what it had written stays.
  const Words script{"shell", "-e", "put 't','1','cf:a','x'; list; put 't','2','cf:a','x'"};
  CHECK(run_in_bash(box, closed_pipe + R"("$@" >&3)", script).status == 128 + SIGPIPE);
  CHECK(box.answer({"t", "--where", "a = 'x'"}, "") == Lines{"1,x"});

  // Neither a build's listing nor its messages matter to the build.
  run_in_bash(box, closed_pipe + R"("$@" >&3 2>&3)", {"build", "t", "by_a=>cf:[a]"});
  CHECK(box.shown("t", "state") == Lines{"ACTIVE", "ACTIVE"});
  CHECK(run_in_bash(box, closed_pipe + R"("$@" 2>&3)", {"verify", "t"}).status == 0);
  run_in_bash(box, closed_pipe + R"("$@" >&3 2>&3)", {"load", "u", box / "t.csv"});
  CHECK(box.rows({"query", "u", "--count"}).at(0).at("count") == 20'000);
}

TEST_CASE("output that cannot be written is an error") {
  const Sandbox box;
  for (const Words& command : printing_commands(box)) {
    INFO(fmt::format("{}", command));
    check_failure(run_in_bash(box, R"("$@" >/dev/full)", command), 1,
                  {"cannot write the output: No space left on device"});
  }
  check_failure(run_in_bash(box, R"("$@" <&- >&-)", {"query", "t"}), 1,
                {"cannot write the output: Bad file descriptor"});
  CHECK(run_in_bash(box, R"("$@" 2>/dev/full)", {"query", "absent"}).status == 1);
  box.ok({"verify", "t"});
}

TEST_CASE("tables and messages escape control characters, in cells and in names") {
  const Sandbox box;
  const std::string odd = "\x1B[2J\a\r\x7F\xC2\x9B\xFF";
  const std::string escaped = R"(\x1B[2J\x07\x0D\x7F\xC2\x9B\xFF)";
  box.ok({"shell", "-e", fmt::format(R"(create 't','cf'; put 't',"{0}","cf:{0}","{0}")", escaped)});
  const std::string column = "cf:" + odd;
  const std::string spec = fmt::format(R"(i=>cf:["{}"])", odd);
  for (const Words& command : std::vector<Words>{
           {"query", "t"},
           {"profile", "t"},
           {"build", "t", spec},
           {"show", "t"},
           {"query", "t", "--explain"},
           {"shell", "-e", "scan 't'"},
           {"build", "t", fmt::format(R"(j=>cf:["{}"->LONG])", odd)},
           {"job", "list"},
           {"retype", "t", column + "=LONG"},
           {"query", odd},
           {"query", "t", "--where", odd},
           {"query", "t", "--use-index", odd},
           {"query", "t", "--" + odd},
           {"query", "t", "--config", box / odd},
           {"load", "u", box / odd},
           {"attach", "u", box / odd},
           {"export", "t", "i", "/dev/null/" + odd},
           {"drop", "t", odd},
           {odd},
       }) {
    const Outcome outcome = box.run(command);
    const std::string shown = outcome.out + outcome.err;
    INFO(fmt::format("{}: {:?}", command, shown));
    CHECK(is_safe_for_a_terminal(shown));
    CHECK(shown.contains(R"(\x1B[2J\x07)"));
  }
}

TEST_CASE("nothing in the format for spreadsheets starts a formula") {
  const Sandbox box;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"=1+1", "'=1+1"},
      {"+1", "'+1"},
      {"-2+3", "'-2+3"},
      {"@SUM(A1)", "'@SUM(A1)"},
      {"＝1", "'＝1"},
      {"  =1", "  '=1"},
      {"\"\t=1\"", R"(\x09=1)"},
      {"\"\r=1\"", R"(\x0D=1)"},
      {"\"a;=1\"", "\"a;'=1\""},
      {"\"a\n=1\"", "\"a\n'=1\""},
      {R"("a;""=1")", R"("a;""'=1")"},
      {"a-b=c", "a-b=c"},
      {"\"\"", "\"\""},
  };
  std::string csv = "=s,n\n";
  std::string expected = "\xEF\xBB\xBF'=s,n\n";
  for (const auto& [cell, shown] : cases) {
    csv += cell + ",-1.5\n";
    expected += shown + ",-1.5\n";
  }
  box.load_csv("t", csv + ",-Infinity\n", {"--types=n=DOUBLE"});
  CHECK(box.run({"query", "t", "--format=spreadsheet"}).out == expected + ",'-Infinity\n");
  CHECK(box.run({"query", "t", "--format=csv", "--limit=1"}).out == "=s,n\n=1+1,-1.5\n");
}

}  // namespace sidekey::test
